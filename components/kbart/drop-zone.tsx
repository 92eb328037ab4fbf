import { useState } from 'react'
import { useAction } from '@/components/api/hooks'
import { useRefusal } from '@/components/api/permissions'
import { FormDialog } from '@/components/form/form-dialog'
import type { Values } from '@/components/form/schema'
import { DialogButton } from '@/components/ui/dialog'
import { DropArea } from '@/components/ui/drop-area'
import { TransferRow } from './transfer-row'
import { sendFile, useTransfers } from './transfers'

export function DropZone() {
  const refusal = useRefusal(['publish'])
  const transfers = useTransfers()
  const [options, setOptions] = useState<Values>({})
  const chosen = Object.entries(options).filter(([name, value]) => value && name !== 'profile')
  const send = useAction((file: File) => sendFile(file, options))
  const sendAll = (files: File[]) => {
    // By name, and so by date: a package refuses a file that arrives after a newer one.
    for (const file of files.toSorted((a, b) => a.name.localeCompare(b.name))) send.mutate(file)
  }
  if (refusal) return null
  return (
    <>
      <DropArea
        title="Drop KBART files here, or choose them"
        hint="Named Provider_Zone_Package_YYYY-MM-DD · .txt, .tsv, .csv or .xlsx"
        multiple
        onFiles={sendAll}
      />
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
