import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { subscriptionSummary, summarize } from '@/lib/delivery/subscriptions'
import type { Envelope } from '@/lib/log/message'
import { readLatest } from '@/lib/log/read'
import type { Runtime } from '@/lib/platform/runtime'

const TOPICS = 6
const SUBSCRIPTIONS = 12
const SAMPLED_MESSAGES = 20
const SAMPLED_BYTES = 256 * 1024

const source = z.object({ type: z.string(), name: z.string() })
type Source = z.output<typeof source>

export const flowView = z
  .object({
    topics: z.array(
      z.object({
        name: z.string(),
        messages: z.number(),
        active: z.boolean().describe('A message arrived in the last 10 s.'),
        sources: z.array(source).describe('Where its latest messages came from.'),
      }),
    ),
    subscriptions: z.array(subscriptionSummary),
  })
  .describe('The topics that were written to last, with their subscriptions.')

const sourcesByTopic = new LRUCache<number, Source[]>({ max: 100, ttl: 15_000 })

export async function readFlow(runtime: Runtime): Promise<z.output<typeof flowView>> {
  const { rows } = await runtime.sql.query<{ id: number; name: string; messages: number; active: boolean }>(
    `SELECT * FROM (
       SELECT id, name, sum(next_offset - first_offset)::bigint AS messages,
              coalesce(max(last_time) > now() - interval '10 seconds', false) AS active
       FROM topic JOIN queue_head ON topic_id = id GROUP BY id
       ORDER BY date_trunc('minute', max(last_time)) DESC NULLS LAST, name LIMIT ${TOPICS}
     ) latest ORDER BY name`,
  )
  const page = {
    search: '',
    page: 1,
    pageSize: SUBSCRIPTIONS,
    sort: 'topic',
    direction: 'asc',
    tieBreak: '"group"',
  } as const
  const [subscriptions, topics] = await Promise.all([
    summarize(runtime, 'topic = ANY($1)', [rows.map(({ name }) => name)], page),
    Promise.all(rows.map(async ({ id, ...topic }) => ({ ...topic, sources: await sourcesOf(runtime, id) }))),
  ])
  return { topics, subscriptions: subscriptions.items }
}

async function sourcesOf({ sql }: Runtime, topicId: number): Promise<Source[]> {
  const known = sourcesByTopic.get(topicId)
  if (known) return known
  const messages = await readLatest(sql, topicId, SAMPLED_MESSAGES, SAMPLED_BYTES)
  const all = messages.flatMap(({ envelope }) => sourceOf(envelope) ?? [])
  const sources = [...new Map(all.map((source) => [`${source.type} ${source.name}`, source])).values()]
  if (sources.length > 0) sourcesByTopic.set(topicId, sources)
  return sources
}

function sourceOf({ origin, causedBy }: Envelope): Source | undefined {
  if (causedBy) return { type: 'topic', name: 'Other topics' }
  if (!origin) return undefined
  if (origin.type === 'api') return { type: 'api', name: origin.by }
  if (origin.type === 'poller') return { type: 'poller', name: origin.poller }
  if (origin.type === 'dataset') return { type: 'dataset', name: origin.dataset }
  if (origin.type === 'kafka') return { type: 'kafka', name: origin.source }
  return { type: origin.type, name: { kbart: 'KBART uploads', delayed: 'Delayed messages' }[origin.type] }
}
