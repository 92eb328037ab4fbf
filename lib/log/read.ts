import { prepared, type Sql } from '@/lib/platform/postgres'
import { decodeBatch, decodeRecord } from './batch-format'
import type { Message, Position } from './message'

const MAX_BATCHES_A_QUEUE = 500

export interface Head {
  queue: number
  firstOffset: number
  nextOffset: number
}

/** Consecutive messages of one queue. Their bodies share one buffer of `bytes`. */
export interface Run {
  messages: Message[]
  bytes: number
}

const selectHeads = prepared<Head>(
  'select-heads',
  `SELECT queue, first_offset AS "firstOffset", next_offset AS "nextOffset"
   FROM queue_head WHERE topic_id = $1 ORDER BY queue`,
)

export const readHeads = (sql: Sql, topicId: number): Promise<Head[]> => selectHeads(sql, topicId)

export interface Reading {
  runs: Run[]
  /** False at the end of the log. */
  more: boolean
}

export interface BatchRow {
  queue: number
  first: number
  time: number
  found: number
}

// Time never decreases within a queue, so any prefix in this order leaves no gap in any queue.
export const selectBatchesWith = (columns: string) =>
  `SELECT queue, first, (extract(epoch FROM time) * 1000)::bigint AS time, found, ${columns} FROM (
     SELECT b.*, count(*) OVER () AS found,
            sum(octet_length(data)) OVER (ORDER BY time, queue, first) - octet_length(data) AS before
     FROM unnest($2::int[], $3::bigint[]) AS wanted (q, from_offset), LATERAL (
       SELECT id, queue, count, end_offset - count AS first, time, data FROM batch
       WHERE topic_id = $1 AND queue = q AND end_offset > from_offset
       ORDER BY end_offset LIMIT ${MAX_BATCHES_A_QUEUE}
     ) b
   ) ranked WHERE before < $4 ORDER BY before`

const selectBatches = prepared<BatchRow & { data: Buffer }>('read-batches', selectBatchesWith('data'))

export function hasMore(rows: BatchRow[]): boolean {
  const found = rows[0]?.found ?? 0
  return found > rows.length || found >= MAX_BATCHES_A_QUEUE
}

/** Reads on from each position, oldest first, until about `maxBytes`. */
export async function readFrom(
  sql: Sql,
  topicId: number,
  positions: readonly Position[],
  maxBytes: number,
): Promise<Reading> {
  const from = new Map(positions.map(({ queue, offset }) => [queue, offset]))
  const rows = await selectBatches(sql, topicId, [...from.keys()], [...from.values()], maxBytes)
  const runs = rows.map(({ queue, first, time, data }) => ({
    messages: decodeBatch(data, { queue, offset: first }, time, from.get(queue)),
    bytes: data.length,
  }))
  return { runs, more: hasMore(rows) }
}

const selectRecords = prepared<{ queue: number; offset: number; time: number; record: Buffer }>(
  'read-records',
  `SELECT queue, "offset", (extract(epoch FROM time) * 1000)::bigint AS time,
          substring(data FROM start + 1 FOR size) AS record
   FROM (
     SELECT wanted.*, b.time, b.data, r.start, r.size, sum(r.size) OVER (ORDER BY place) - r.size AS before
     FROM unnest($2::int[], $3::bigint[]) WITH ORDINALITY AS wanted (queue, "offset", place),
     LATERAL (
       SELECT end_offset - count AS first, time, data FROM batch
       WHERE topic_id = $1 AND queue = wanted.queue AND end_offset > wanted."offset" ORDER BY end_offset LIMIT 1
     ) b, LATERAL batch_record(b.data, greatest(wanted."offset" - b.first, 0)::int) r
     WHERE b.first <= wanted."offset"
   ) ranked WHERE before < $4 ORDER BY place`,
)

/**
 * Reads single messages, in the order asked for, until about `maxBytes`, without fetching their
 * batches. Positions that the log does not hold are left out.
 */
export async function readAt(
  sql: Sql,
  topicId: number,
  positions: readonly Position[],
  maxBytes = Number.MAX_SAFE_INTEGER,
): Promise<Message[]> {
  if (positions.length === 0) return []
  const queues = positions.map(({ queue }) => queue)
  const offsets = positions.map(({ offset }) => offset)
  const rows = await selectRecords(sql, topicId, queues, offsets, maxBytes)
  return rows.map(({ record, queue, offset, time }) => decodeRecord(record, queue, offset, time))
}

/** The newest messages of a topic, newest first. */
export async function readLatest(
  sql: Sql,
  topicId: number,
  limit: number,
  maxBytes: number,
): Promise<Message[]> {
  const { rows } = await sql.query<Position>(
    `SELECT h.queue, "offset" FROM queue_head h, LATERAL (
       SELECT end_offset, count, time FROM batch
       WHERE topic_id = $1 AND queue = h.queue AND end_offset > h.next_offset - $2
     ) b, generate_series(greatest(end_offset - count, h.next_offset - $2), end_offset - 1) AS "offset"
     WHERE h.topic_id = $1 ORDER BY b.time DESC, h.next_offset - "offset", h.queue LIMIT $2`,
    [topicId, limit],
  )
  return readAt(sql, topicId, rows, maxBytes)
}

/** For each queue, the offset of the first message appended at or after `time`. */
export async function positionsAtTime(sql: Sql, topicId: number, time: Date): Promise<Position[]> {
  const { rows } = await sql.query<Position>(
    `SELECT h.queue, coalesce((
       SELECT end_offset - count FROM batch
       WHERE topic_id = $1 AND queue = h.queue AND time >= $2 AND end_offset IS NOT NULL
       ORDER BY time, end_offset LIMIT 1
     ), h.next_offset) AS "offset"
     FROM queue_head h WHERE h.topic_id = $1 ORDER BY h.queue`,
    [topicId, time],
  )
  return rows
}
