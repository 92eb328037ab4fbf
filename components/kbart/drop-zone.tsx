import clsx from 'clsx'
import { Upload } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '@/components/api/hooks'
import { FormDialog } from '@/components/form/form-dialog'
import type { Values } from '@/components/form/schema'
import { DialogButton } from '@/components/ui/dialog'
import { TransferRow } from './transfer-row'
import { sendFile, useTransfers } from './transfers'

export function DropZone() {
  const [isOver, setIsOver] = useState(false)
  const transfers = useTransfers()
  const [options, setOptions] = useState<Values>({})
  const chosen = Object.entries(options).filter(([name, value]) => value && name !== 'profile')
  const send = useAction((file: File) => sendFile(file, options))
  const sendAll = (files: FileList | null) => {
    // By name, and so by date: a package refuses a file that arrives after a newer one.
    for (const file of [...(files ?? [])].sort((a, b) => a.name.localeCompare(b.name))) send.mutate(file)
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
          Named Provider_Zone_Package_YYYY-MM-DD · .txt, .tsv, .csv or .xlsx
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
      <div className="-mt-3 flex flex-wrap items-center justify-end gap-2 text-sm text-muted">
        {[
          `${options.profile === 'abes' ? 'ABES' : 'Standard'} profile`,
          ...chosen.map(([, value]) => value),
        ].join(' · ')}
        <DialogButton
          small
          dialog={(close) => (
            <FormDialog
              title="Upload options"
              description="For the files that you drop until you leave this page."
              route="POST /kbart/uploads"
              omit={['file', 'force', 'bypass', 'provider', 'zone', 'package', 'date']}
              initial={options}
              verb="Use these"
              submit={async (values) => setOptions(values)}
              onClose={close}
            />
          )}
        >
          Options
        </DialogButton>
      </div>
      {transfers.map((transfer) => (
        <TransferRow key={transfer.id} transfer={transfer} />
      ))}
    </>
  )
}
