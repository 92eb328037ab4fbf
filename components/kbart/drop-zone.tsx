import clsx from 'clsx'
import { Upload } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '@/components/api/hooks'
import { FormDialog } from '@/components/form/form-dialog'
import { Button } from '@/components/ui/button'
import { DialogButton } from '@/components/ui/dialog'
import { formatBytes } from '@/components/ui/format'
import { ProgressBar } from '@/components/ui/progress-bar'
import { Notice } from '@/components/ui/states'
import { sendFile, type Transfer, useTransfers } from './transfers'

export function DropZone() {
  const [isOver, setIsOver] = useState(false)
  const transfers = useTransfers()
  const send = useAction((file: File) => sendFile(file))
  const sendAll = (files: FileList | null) => {
    for (const file of files ?? []) send.mutate(file)
  }
  return (
    <>
      <label
        onDragOver={(event) => {
          event.preventDefault()
          setIsOver(true)
        }}
        onDragLeave={() => setIsOver(false)}
        onDrop={(event) => {
          event.preventDefault()
          setIsOver(false)
          sendAll(event.dataTransfer.files)
        }}
        className={clsx(
          'flex cursor-pointer flex-col items-center gap-1 rounded-lg border border-dashed px-4 py-9 text-center outline-accent has-focus-visible:outline-2',
          isOver ? 'border-accent bg-accent/8' : 'border-edge bg-surface hover:border-accent',
        )}
      >
        <Upload className="mb-1 size-5 text-accent" />
        <span className="font-medium">Drop KBART files here, or choose them</span>
        <span className="text-sm text-muted wrap-anywhere">
          Named Provider_Zone_Package_YYYY-MM-DD.txt, up to 1 GiB each
        </span>
        <input
          type="file"
          multiple
          className="sr-only"
          onChange={({ target }) => {
            sendAll(target.files)
            target.value = ''
          }}
        />
      </label>
      {transfers.map((transfer) => (
        <TransferRow key={transfer.id} transfer={transfer} />
      ))}
    </>
  )
}

function TransferRow({ transfer }: { transfer: Transfer }) {
  const { file, sent, error, cancel } = transfer
  if (!error) {
    return (
      <Notice
        tone="accent"
        title={file.name}
        action={
          <Button small onClick={cancel}>
            Cancel
          </Button>
        }
      >
        <p className="mb-1">
          Sent {formatBytes(Math.round(sent * file.size))} of {formatBytes(file.size)}
        </p>
        <ProgressBar
          label={`Sending ${file.name}`}
          total={1}
          parts={[{ value: sent, className: 'bg-accent' }]}
        />
      </Notice>
    )
  }
  const needsFields = error.errors.length > 0
  const describe = needsFields && (
    <DialogButton
      small
      look="primary"
      dialog={(close) => (
        <FormDialog
          title="Which package is this?"
          description={file.name}
          route="POST /kbart/uploads"
          omit={['file', 'force']}
          verb="Upload"
          submit={(fields) => {
            cancel()
            return sendFile(file, fields)
          }}
          onClose={close}
        />
      )}
    >
      Fill them in
    </DialogButton>
  )
  return (
    <Notice
      tone={needsFields ? 'warn' : 'bad'}
      title={file.name}
      action={
        <>
          {describe}
          <Button small onClick={cancel}>
            Dismiss
          </Button>
        </>
      }
    >
      {needsFields
        ? `Its name does not give these: ${error.errors.map(({ field }) => field).join(', ')}.`
        : error.message}
    </Notice>
  )
}
