import { Button } from '@/components/ui/button'
import { CodeBlock } from '@/components/ui/code'
import { Dialog } from '@/components/ui/dialog'

interface ShownOnceProps {
  what: string
  text: string
  note?: string
  onClose(): void
}

export function ShownOnce({ what, text, note = '', onClose }: ShownOnceProps) {
  return (
    <Dialog
      title={`Copy ${what} now`}
      description={`${note} Millrace keeps only its hash, so it cannot be shown again.`}
      onClose={onClose}
    >
      <CodeBlock text={text} label={what} />
      <div className="mt-4 flex justify-end">
        <Button look="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  )
}
