import { FlaskConical, Trash2 } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { useState } from 'react'
import { api } from '@/components/api/client'
import { useAction } from '@/components/api/hooks'
import { Form } from '@/components/form/form'
import { type Schema, useBodySchema, type Values } from '@/components/form/schema'
import { SchemaFields } from '@/components/form/schema-fields'
import { Button } from '@/components/ui/button'
import { ConfirmButton } from '@/components/ui/dialog'
import { counted } from '@/components/ui/format'
import { Card } from '@/components/ui/page'
import { Loaded } from '@/components/ui/states'
import { FoundFiles } from './found-files'
import { HandlerChoice, HandlerFields, handlerBody } from './handler-fields'
import { changeDataset, type Dataset, generalSettings } from './save'

interface SettingsProps {
  dataset: Dataset
  schema: Schema
}

const SAVED = { inline: true, done: 'The settings are saved.' }

export function DatasetSettings({ dataset }: { dataset: Dataset }) {
  const schema = useBodySchema('PUT /datasets/{name}')
  return (
    <Loaded query={schema}>
      {(loaded) => (
        <div className="grid items-start gap-5 lg:grid-cols-2">
          <General dataset={dataset} schema={loaded} />
          <Handler dataset={dataset} schema={loaded} />
        </div>
      )}
    </Loaded>
  )
}

function General({ dataset, schema }: SettingsProps) {
  const router = useRouter()
  const { name, instances, topic } = dataset
  const [values, setValues] = useState<Values>(dataset)
  const save = useAction(() => changeDataset(name, generalSettings(schema, values)), SAVED)
  const remove = (
    <ConfirmButton
      small
      look="danger"
      confirm={{
        title: `Delete ${name}?`,
        consequence: `Its ${counted(instances, 'instance')}, its runs and ${counted(dataset.records, 'stored record')} go with it. The topic ${topic} keeps its messages, and nothing more is published. This cannot be undone.`,
        verb: 'Delete dataset',
        run: () => api('DELETE /datasets/{name}', { params: { name } }),
        done: 'The dataset is deleted.',
        onDone: () => router.push('/datasets'),
      }}
    >
      <Trash2 /> Delete
    </ConfirmButton>
  )
  return (
    <Card title="General" padded actions={remove}>
      <Form
        error={save.error}
        onSubmit={() => save.mutate()}
        buttons={
          <Button type="submit" look="primary" busy={save.isPending}>
            Save
          </Button>
        }
      >
        <SchemaFields schema={schema} values={values} onChange={setValues} omit={['handler']} />
      </Form>
    </Card>
  )
}

function Handler({ dataset, schema }: SettingsProps) {
  const { name } = dataset
  const [value, setValue] = useState<Values>(dataset.handler)
  const body = { handler: handlerBody(schema, value) }
  const save = useAction(() => changeDataset(name, body), SAVED)
  const test = useAction(() => api('POST /datasets/{name}/test', { params: { name }, body }), {
    inline: true,
  })
  const isManual = value.type === 'manual'
  return (
    <Card title="How files are found" padded>
      <Form
        error={(test.submittedAt > save.submittedAt ? test : save).error}
        onSubmit={() => save.mutate()}
        buttons={
          <>
            {!isManual && (
              <Button busy={test.isPending} onClick={() => test.mutate()}>
                <FlaskConical /> Test
              </Button>
            )}
            <Button type="submit" look="primary" busy={save.isPending}>
              {isManual ? 'Save' : 'Save and search'}
            </Button>
          </>
        }
      >
        <HandlerChoice
          value={value}
          onChange={(next) => {
            setValue(next.type === dataset.handler.type ? dataset.handler : next)
            test.reset()
          }}
        />
        {isManual && <p className="text-sm text-muted">Millrace looks for none. Add each under Instances.</p>}
        <HandlerFields schema={schema} value={value} onChange={setValue} />
        {test.data && <FoundFiles found={test.data} />}
      </Form>
    </Card>
  )
}
