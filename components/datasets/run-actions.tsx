import { Columns3, RefreshCw, X } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { api } from '@/components/api/client'
import { useAction } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { Button, ButtonLink } from '@/components/ui/button'
import { ConfirmButton } from '@/components/ui/dialog'
import { mappingLink } from './instances'
import { isUnfinished, type Run, readsFile } from './status'

export function RunActions({ dataset: name, run }: { dataset: string; run: Run }) {
  const router = useRouter()
  const instance = run.instance ?? ''
  async function runAgain(force: boolean) {
    const params = { name, instance }
    const { id } = await api('POST /datasets/{name}/instances/{instance}/run', { params, body: { force } })
    router.push(links.datasetRun(name, id))
  }
  const again = useAction(() => runAgain(false))
  const cancel = useAction(() =>
    api('POST /datasets/{name}/runs/{id}/cancel', { params: { name, id: run.id } }),
  )

  if (isUnfinished(run))
    return (
      <Button busy={cancel.isPending} onClick={() => cancel.mutate()}>
        <X /> Cancel the run
      </Button>
    )
  if (!readsFile(run)) return null
  return (
    <>
      <ButtonLink href={mappingLink(name, instance)}>
        <Columns3 /> Edit the mapping
      </ButtonLink>
      {run.status !== 'succeeded' && (
        <ConfirmButton
          confirm={{
            title: `Read ${instance} anyway?`,
            consequence:
              'It is read from its first row, even if it is unchanged. A column that the last run had and this file lacks gives only a warning, and records lose that field.',
            verb: 'Read anyway',
            run: () => runAgain(true),
            done: 'The file will be read.',
          }}
        >
          Read anyway
        </ConfirmButton>
      )}
      <Button
        look={run.status === 'failed' ? 'primary' : 'plain'}
        busy={again.isPending}
        onClick={() => again.mutate()}
      >
        <RefreshCw /> Run again
      </Button>
    </>
  )
}
