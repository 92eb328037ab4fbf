import Link from 'next/link'
import type { Answer } from '@/components/api/client'
import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { CodeBlock } from '@/components/ui/code'
import { formatBytes, formatCount } from '@/components/ui/format'
import { Card } from '@/components/ui/page'
import { EmptyState, Loaded } from '@/components/ui/states'
import { type Column, Table } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import type { Message } from './message-detail'

const COLUMNS: Column<Message>[] = [
  {
    title: 'Queue · offset',
    cell: ({ id, queue, offset }) => (
      <Link href={links.message(id)} prefetch={false} className="link whitespace-nowrap text-accent">
        {queue} · {formatCount(offset)}
      </Link>
    ),
  },
  {
    title: 'Key',
    minor: true,
    cell: ({ key }) => (
      <p className="max-w-48 truncate" title={key ?? undefined}>
        {key ?? '—'}
      </p>
    ),
  },
  {
    title: 'Body',
    className: 'w-full max-w-0',
    cell: ({ body, encoding, contentType }) => (
      <p className="truncate font-mono text-xs text-muted">
        {encoding === 'utf8' ? body.slice(0, 300) : `Binary, ${contentType}`}
      </p>
    ),
  },
  { title: 'Size', numeric: true, minor: true, cell: ({ size }) => formatBytes(size) },
  { title: 'Arrived', numeric: true, cell: ({ time }) => <RelativeTime time={time} /> },
]

export function Messages({ topic: { name: topic } }: { topic: Answer<'GET /topics/{topic}'> }) {
  const query = useApi('GET /topics/{topic}/messages', { params: { topic } })
  return (
    <Card title="Latest messages">
      <Loaded query={query}>
        {({ items }) =>
          items.length > 0 ? (
            <Table label="Latest messages" columns={COLUMNS} rows={items} keyOf={({ id }) => id} />
          ) : (
            <EmptyState title="No messages yet">
              <p className="mb-3">
                Publish one with a key from{' '}
                <Link href="/settings" className="link underline">
                  Settings
                </Link>
                :
              </p>
              <CodeBlock label="the command" text={publishCommand(topic)} />
            </EmptyState>
          )
        }
      </Loaded>
    </Card>
  )
}

const publishCommand = (topic: string) =>
  [
    `curl ${location.origin}/api/v1/topics/${topic}/messages`,
    '-H "Authorization: Bearer $MILLRACE_KEY"',
    `-H 'Content-Type: application/json' -d '{"hello":"world"}'`,
  ].join(' \\\n  ')
