import { useState } from 'react'
import { api } from '@/components/api/client'
import { useAction, useApi } from '@/components/api/hooks'
import { useRefusal } from '@/components/api/permissions'
import { Button } from '@/components/ui/button'
import { Dialog, DialogButton } from '@/components/ui/dialog'
import { Loaded, Notice } from '@/components/ui/states'
import { FilePicker } from './file-picker'
import { ReaderEditor } from './reader-editor'
import {
  changeDataset,
  changeInstance,
  type Dataset,
  type Instance,
  type Reader,
  readerOf,
  type StoredFile,
} from './save'

const hasOwn = (instance: Instance | undefined) => Boolean(instance?.mapping ?? instance?.kbart)

/** The dataset's mapping or, with `instanceName`, the one by which that instance is read. */
export function MappingView({
  dataset,
  instanceName,
}: {
  dataset: Dataset
  instanceName: string | undefined
}) {
  const { name } = dataset
  const named = useApi(
    'GET /datasets/{name}/instances/{instance}',
    { params: { name, instance: instanceName ?? '' } },
    { enabled: Boolean(instanceName), every: false },
  )
  const newest = useApi(
    'GET /datasets/{name}/instances',
    { params: { name } },
    { enabled: !instanceName, every: false },
  )
  // The editor takes its first values once, so it waits for ones that are fresh.
  const fresh = <Query extends typeof named | typeof newest>(query: Query): Query =>
    query.isFetchedAfterMount ? query : { ...query, data: undefined }
  if (instanceName)
    return (
      <Loaded query={fresh(named)}>
        {(instance) => (
          <Editor key={instance.name} dataset={dataset} instance={instance} firstSample={instance.file} />
        )}
      </Loaded>
    )
  return (
    <Loaded query={fresh(newest)}>
      {({ items }) => (
        <Editor dataset={dataset} firstSample={items.find((one) => one.file && !hasOwn(one))?.file} />
      )}
    </Loaded>
  )
}

interface EditorProps {
  dataset: Dataset
  instance?: Instance
  firstSample: StoredFile | null | undefined
}

function Editor({ dataset, instance, firstSample }: EditorProps) {
  const { name } = dataset
  const [reader, setReader] = useState(readerOf(instance && hasOwn(instance) ? instance : dataset))
  const mayReadFiles = !useRefusal(['bodies'])
  const [sample, setSample] = useState(mayReadFiles ? firstSample : undefined)
  const options = { inline: true, done: 'The mapping is saved, and its files are read again.' }
  const saveForAll = useAction(async () => {
    await changeDataset(name, { ...reader })
    await api('POST /datasets/{name}/run', { params: { name } })
  }, options)
  const saveOwn = useAction(async (own: Reader) => {
    if (!instance) return
    await changeInstance(name, instance.name, { ...own })
    await api('POST /datasets/{name}/instances/{instance}/run', { params: { name, instance: instance.name } })
    if (!own.mapping && !own.kbart) setReader(readerOf(dataset))
  }, options)
  const { error } = saveOwn.submittedAt > saveForAll.submittedAt ? saveOwn : saveForAll

  const pickSample = (close: () => void) => (
    <Dialog
      title="Try the mapping on a file"
      description="It is not added to the dataset."
      wide
      onClose={close}
    >
      <FilePicker
        onPicked={({ file }) => {
          setSample(file)
          close()
        }}
      />
    </Dialog>
  )
  return (
    <>
      <ReaderEditor value={reader} onChange={setReader} fileId={sample?.id} recordType={dataset.recordType}>
        <div className="flex min-w-0 flex-wrap items-center gap-2 text-sm text-muted wrap-anywhere">
          {sample && `Shown on ${sample.name}`}
          <DialogButton small needs={['operate', 'bodies']} dialog={pickSample}>
            {sample ? 'Try another file' : 'Try it on a file'}
          </DialogButton>
        </div>
      </ReaderEditor>
      {error && (
        <div role="alert">
          <Notice tone="bad" title="The mapping was not saved">
            {error.message}
          </Notice>
        </div>
      )}
      <div className="sticky bottom-0 z-10 flex flex-wrap items-center gap-2 rounded-lg border bg-surface px-4 py-2 shadow-lg">
        {hasOwn(instance) && (
          <Button needs={['operate']} onClick={() => saveOwn.mutate({ mapping: null, kbart: null })}>
            Use the dataset's mapping
          </Button>
        )}
        {instance && (
          <Button
            look={hasOwn(instance) ? 'primary' : 'plain'}
            busy={saveOwn.isPending}
            onClick={() => saveOwn.mutate(reader)}
          >
            Save for this file only
          </Button>
        )}
        {!hasOwn(instance) && (
          <Button look="primary" busy={saveForAll.isPending} onClick={() => saveForAll.mutate()}>
            Save for the dataset
          </Button>
        )}
        <p className="min-w-0 flex-1 basis-64 text-sm text-muted wrap-anywhere">
          {instance &&
            `“${instance.name}” is read by ${hasOwn(instance) ? 'a mapping of its own' : "the dataset's mapping"}. `}
          Saving reads the files again, and publishes each record that changes.
        </p>
      </div>
    </>
  )
}
