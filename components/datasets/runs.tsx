import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { formatCount } from '@/components/ui/format'
import { List } from '@/components/ui/list'
import { NameCell } from '@/components/ui/name-cell'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import { useListState } from '@/components/ui/url-state'
import { type Run, RunCell, readsFile, runTitle } from './status'

export function Runs({ dataset }: { dataset: string }) {
  const list = useListState()
  const query = useApi(
    'GET /datasets/{name}/runs',
    { params: { name: dataset }, query: list.query },
    { every: 1_000 },
  )
  const columns: Column<Run>[] = [
    {
      title: 'Run',
      cell: (run) => (
        <NameCell
          name={runTitle(run)}
          href={links.datasetRun(dataset, run.id)}
          note={run.askedBy ? `By ${run.askedBy}` : 'On schedule'}
        />
      ),
    },
    { title: 'Outcome', cell: (run) => <RunCell dataset={dataset} run={run} /> },
    {
      title: 'Rows read',
      numeric: true,
      minor: true,
      cell: (run) => readsFile(run) && run.counts && formatCount(run.counts.read),
    },
    {
      title: 'Published',
      numeric: true,
      minor: true,
      cell: ({ counts, published }) => counts && formatCount(published),
    },
    {
      title: 'Began',
      numeric: true,
      minor: true,
      cell: ({ startedAt }) => <RelativeTime time={startedAt} />,
    },
  ]
  return (
    <List
      title="Runs"
      list={list}
      query={query}
      columns={columns}
      keyOf={({ id }) => id}
      searchHint="Instance, status or cause"
      empty={<EmptyState title="No runs yet">Each file is read as soon as it is added or found.</EmptyState>}
    />
  )
}
