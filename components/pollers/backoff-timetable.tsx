import { Badge } from '@/components/ui/badge'
import { Card } from '@/components/ui/page'
import { type Column, Table } from '@/components/ui/table'
import { formatWait, type Poller } from './status'

interface Row {
  failure: number
  /** Undefined for the failure that deactivates. */
  waitMs: number | undefined
  totalMs: number
}

export function BackoffTimetable({ poller: { backoffMs, errors } }: { poller: Poller }) {
  let totalMs = 0
  const rows = [...backoffMs, undefined].map((waitMs, before): Row => {
    totalMs += waitMs ?? 0
    return { failure: before + 1, waitMs, totalMs }
  })
  const columns: Column<Row>[] = [
    {
      title: 'After failure',
      cell: ({ failure, waitMs }) => (
        <span className="inline-flex items-center gap-2">
          {failure} {failure === errors && <Badge tone={waitMs === undefined ? 'bad' : 'warn'}>Now</Badge>}
        </span>
      ),
    },
    {
      title: 'It waits',
      numeric: true,
      cell: ({ waitMs }) => (waitMs === undefined ? 'Deactivated' : formatWait(waitMs)),
    },
    {
      title: 'In all',
      numeric: true,
      cell: (row) => (row.waitMs === undefined ? '' : formatWait(row.totalMs)),
    },
  ]
  return (
    <Card title="Backoff timetable">
      <Table label="Backoff timetable" columns={columns} rows={rows} keyOf={({ failure }) => failure} />
    </Card>
  )
}
