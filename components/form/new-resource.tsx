import { Plus } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { useState } from 'react'
import { exists, fieldError, type Route } from '@/components/api/client'
import { DialogButton } from '@/components/ui/dialog'
import { TextField } from './field'
import { FormDialog } from './form-dialog'
import type { Values } from './schema'

export const NAME_HELP = 'Letters, digits, dots, underscores and hyphens.'

interface NewResourceProps {
  /** Also the API's name for the name. */
  kind: string
  description: string
  route: Route
  read(name: string): Promise<unknown>
  put(name: string, body: Values): Promise<unknown>
  pageOf(name: string): string
}

/** Creates something that has a name, and opens its page. PUT alone would overwrite one that exists. */
export function NewResourceButton({ kind, description, route, read, put, pageOf }: NewResourceProps) {
  const router = useRouter()
  const [typed, setTyped] = useState('')
  const name = typed.trim()
  const create = async (body: Values) => {
    if (/^\.{0,2}$/.test(name)) throw fieldError(kind, 'Enter a name')
    if (await exists(read(name))) throw fieldError(kind, `There is already a ${kind} with this name`)
    await put(name, body)
  }
  return (
    <DialogButton
      look="primary"
      dialog={(close) => (
        <FormDialog
          title={`New ${kind}`}
          description={description}
          route={route}
          verb={`Create ${kind}`}
          submit={create}
          onDone={() => router.push(pageOf(name))}
          onClose={close}
        >
          <TextField name={kind} label="Name" help={NAME_HELP} value={typed} onChange={setTyped} autoFocus />
        </FormDialog>
      )}
    >
      <Plus /> New {kind}
    </DialogButton>
  )
}
