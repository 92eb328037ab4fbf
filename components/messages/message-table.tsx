import Link from 'next/link'
import { links } from '@/components/api/links'
import { formatBytes, formatCount, formatTime } from '@/components/ui/format'
import { type Column, Table } from '@/components/ui/table'
import type { Message } from './message-detail'

const SHOWN_CHARACTERS = 300
const BEFORE_A_MATCH = 16

const columns = (sought: string | undefined): Column<Message>[] => [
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
        {encoding === 'utf8' ? <Excerpt body={body} sought={sought} /> : `Binary, ${contentType}`}
      </p>
    ),
  },
  { title: 'Size', numeric: true, minor: true, cell: ({ size }) => formatBytes(size) },
  {
    title: 'Arrived',
    numeric: true,
    minor: true,
    cell: ({ time }) => (
      <time dateTime={time} title={time}>
        {formatTime(time)}
      </time>
    ),
  },
]

/** The start of a body, or the part around the text that was searched for. */
function Excerpt({ body, sought }: { body: string; sought: string | undefined }) {
  const match = sought && new RegExp(sought.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu').exec(body)
  if (!match) return body.slice(0, SHOWN_CHARACTERS)
  const from = Math.max(0, match.index - BEFORE_A_MATCH)
  const end = match.index + match[0].length
  return (
    <>
      {from > 0 && '…'}
      {body.slice(from, match.index)}
      <mark className="rounded-sm bg-warn/20 text-ink">{match[0]}</mark>
      {body.slice(end, end + SHOWN_CHARACTERS)}
    </>
  )
}

export function MessageTable({ messages, sought }: { messages: Message[]; sought: string | undefined }) {
  return <Table label="Messages" columns={columns(sought)} rows={messages} keyOf={({ id }) => id} />
}
