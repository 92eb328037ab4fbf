import { useState } from 'react'
import { api, exists, fieldError } from '@/components/api/client'
import { TextField } from '@/components/form/field'
import { FormDialog } from '@/components/form/form-dialog'
import type { Values } from '@/components/form/schema'
import { formatBytes } from '@/components/ui/format'
import { nameFrom } from '@/lib/sources/datasets/instance-name'
import { UploadFile } from './file-picker'
import { changeInstance, type Instance, type StoredFile } from './save'

const ROUTE = 'PUT /datasets/{name}/instances/{instance}'
const ADDRESS = ['url', 'auth', 'headers']

interface InstanceDialogProps {
  dataset: string
  /** Absent for a new one. */
  instance?: Instance
  onClose(): void
}

export function InstanceDialog({ dataset, instance, onClose }: InstanceDialogProps) {
  const [uploaded, setUploaded] = useState<StoredFile>()
  const [typedName, setTypedName] = useState('')
  const fileId = uploaded?.id ?? instance?.fileId

  async function submit({ mapping, kbart, ...values }: Values) {
    const body = { ...values, fileId, ...(fileId && { url: null, auth: undefined, headers: undefined }) }
    if (instance) return changeInstance(dataset, instance.name, body)
    const fileName = uploaded?.name ?? URL.parse(String(values.url))?.pathname.split('/').at(-1) ?? ''
    const params = { name: dataset, instance: typedName.trim() || nameFrom(fileName) }
    if (await exists(api('GET /datasets/{name}/instances/{instance}', { params })))
      throw fieldError(
        'instance',
        `There is an instance "${params.instance}" already. Edit that one, or give another name`,
      )
    return api(ROUTE, { params, body })
  }

  return (
    <FormDialog
      title={instance ? `Edit ${instance.name}` : 'Add a file'}
      description={
        instance
          ? instance.foundAt && `Found at ${instance.url}`
          : 'For a further part of the data. A new edition of a file goes into its instance, under Edit, so that its rows count once.'
      }
      route={ROUTE}
      initial={instance}
      omit={fileId ? [...ADDRESS, 'periodicity', 'expires'] : instance?.foundAt ? ADDRESS : []}
      verb={instance ? 'Save' : 'Add and run'}
      submit={submit}
      onClose={onClose}
    >
      {uploaded ? (
        <p className="rounded-md bg-sunken px-3 py-2 text-sm wrap-anywhere">
          {uploaded.name} <span className="text-muted">{formatBytes(uploaded.size)}</span>
        </p>
      ) : (
        !instance?.url && (
          <UploadFile
            title={
              instance ? 'Drop a new edition here, or choose one' : 'Drop it here, or give its address below'
            }
            onStored={setUploaded}
          />
        )
      )}
      {!instance && (
        <TextField
          name="instance"
          label="Name"
          placeholder="The file's name"
          value={typedName}
          onChange={setTypedName}
        />
      )}
    </FormDialog>
  )
}
