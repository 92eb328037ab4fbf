import { LRUCache } from 'lru-cache'
import { prepared, type Sql } from '@/lib/platform/postgres'
import { decodeBatch } from './batch-format'
import type { Message, Position } from './message'
import { type BatchRow, hasMore, type Reading, selectBatchesWith } from './read'

const KEPT_BYTES = 64 * 1024 * 1024
// A decoded message weighs about this much beside its bytes.
const MESSAGE_BYTES = 250
const KEPT_MS = 10_000

const listBatches = prepared<BatchRow & { id: number; count: number; size: number }>(
  'list-batches',
  selectBatchesWith('id, count, octet_length(data) AS size'),
)
const selectData = prepared<{ id: number; data: Buffer }>(
  'read-batch-data',
  'SELECT id, data FROM batch WHERE id = ANY($1)',
)

/** For a topic with several readers in one process: each batch is fetched and decoded once among them. */
export class SharedReads {
  private readonly batches = new LRUCache<number, Promise<Message[] | undefined>>({
    maxSize: KEPT_BYTES,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  })

  /** As the plain `readFrom`. */
  async readFrom(
    sql: Sql,
    topicId: number,
    positions: readonly Position[],
    maxBytes: number,
  ): Promise<Reading> {
    const from = new Map(positions.map(({ queue, offset }) => [queue, offset]))
    const rows = await listBatches(sql, topicId, [...from.keys()], [...from.values()], maxBytes)
    const kept = rows.map(({ id }) => this.batches.get(id))
    const missing = rows.filter((_, index) => !kept[index]).map(({ id }) => id)
    const fetched = (missing.length > 0 ? selectData(sql, missing) : Promise.resolve([])).then(
      (found) => new Map(found.map(({ id, data }) => [id, data])),
    )
    const decoded = await Promise.all(
      rows.map(({ id, queue, first, time, count, size }, index) => {
        if (kept[index]) return kept[index]
        const batch = fetched.then((all) => {
          const data = all.get(id)
          return data && decodeBatch(data, { queue, offset: first }, time)
        })
        batch.catch(() => this.batches.delete(id))
        this.batches.set(id, batch, { size: size + count * MESSAGE_BYTES })
        return batch
      }),
    )
    // Removed since it was listed, so the reader was reset or deleted. Its checkpoint will say so.
    if (decoded.includes(undefined)) return { runs: [], more: false }
    const runs = rows.map(({ queue, first, size }, index) => ({
      messages: (decoded[index] as Message[]).slice(Math.max(0, (from.get(queue) ?? 0) - first)),
      bytes: size,
    }))
    return { runs, more: hasMore(rows) }
  }
}
