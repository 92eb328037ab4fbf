import { FlaskConical } from 'lucide-react'
import { api } from '@/components/api/client'
import { useAction } from '@/components/api/hooks'
import { Form } from '@/components/form/form'
import type { Schema, Values } from '@/components/form/schema'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { formatBytes } from '@/components/ui/format'
import { FilePicker, type Picked } from './file-picker'
import { type FoundFile, FoundFiles } from './found-files'
import { HandlerFields, handlerBody } from './handler-fields'

interface StepProps {
  picked: Picked | undefined
  onPicked(picked: Picked | undefined): void
}

export function OwnFile({ picked, onPicked }: StepProps) {
  if (!picked) return <FilePicker onPicked={onPicked} />
  const { file, address } = picked
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      <p className="min-w-0 wrap-anywhere">
        <span className="font-medium">{file.name}</span>{' '}
        <span className="text-sm text-muted">
          {formatBytes(file.size)} · {String(address?.url ?? 'uploaded')}
        </span>
      </p>
      <Button small onClick={() => onPicked(undefined)}>
        Start again with another file
      </Button>
    </div>
  )
}

interface HandlerStepProps extends StepProps {
  schema: Schema
  handler: Values
  onChange(handler: Values): void
}

/** Its test fetches the newest file that it finds, as the sample for the mapping. */
export function HandlerFiles({ schema, handler, onChange, picked, onPicked }: HandlerStepProps) {
  const body = handlerBody(schema, handler)
  const sample = useAction(
    async ({ url, foundAt }: FoundFile) => {
      const address = { url, foundAt, auth: body.auth, headers: body.headers }
      return { address, file: await api('POST /dataset-files', { body: address }) }
    },
    { onDone: onPicked },
  )
  const test = useAction(
    () => api('POST /datasets/{name}/test', { params: { name: '-' }, body: { handler: body } }),
    {
      inline: true,
      onDone({ files }) {
        const newest = files.at(-1)
        if (newest && !files.some(({ url }) => url === picked?.address?.url)) sample.mutate(newest)
      },
    },
  )
  const sampleButton = (file: FoundFile) =>
    file.url === picked?.address?.url ? (
      <Badge tone="accent">The sample</Badge>
    ) : (
      <Button
        small
        busy={sample.isPending && sample.variables.url === file.url}
        onClick={() => sample.mutate(file)}
      >
        Use as sample
      </Button>
    )
  return (
    <div className="grid items-start gap-5 lg:grid-cols-2">
      <Form
        error={test.error}
        onSubmit={() => test.mutate()}
        buttons={
          <Button type="submit" look={picked ? 'plain' : 'primary'} busy={test.isPending}>
            <FlaskConical /> Test
          </Button>
        }
      >
        <HandlerFields schema={schema} value={handler} onChange={onChange} />
      </Form>
      {test.data ? (
        <FoundFiles found={test.data} action={sampleButton} />
      ) : (
        <p className="rounded-md bg-sunken p-4 text-sm text-muted">
          Test shows which files would be read, and opens the newest in the mapping editor.
        </p>
      )}
    </div>
  )
}
