import { z } from 'zod'
import { PROGRESS } from '@/lib/delivery/progress'
import { subscriptionSummary, summarize } from '@/lib/delivery/subscriptions'
import { onlyRow } from '@/lib/platform/postgres'
import type { Runtime } from '@/lib/platform/runtime'
import { listUploads, uploadSummary } from '@/lib/sources/kbart/uploads'
import { flowView, readFlow } from './flow'

const SHOWN = 10
const TROUBLED = `state IN ('down', 'stalled', 'unclaimed') OR dead > 0 OR (state IN ('stopped', 'retrying') AND lag > 0)`

const totalsView = z.object({
  topics: z.number(),
  messages: z.number(),
  subscriptions: z.number(),
  running: z.number(),
  lag: z.number(),
  dead: z.number(),
  rate: z.number(),
})

export const overviewView = z.object({
  totals: totalsView,
  attention: z.object({
    redisIsDown: z.boolean(),
    subscriptions: z.array(subscriptionSummary),
    heldUploads: z.array(uploadSummary),
    more: z.number().describe('How many others need attention.'),
  }),
  flow: flowView,
})

export async function readOverview(runtime: Runtime): Promise<z.output<typeof overviewView>> {
  const page = { search: '', page: 1, pageSize: SHOWN }
  const worstFirst = {
    sort: 'running',
    direction: 'desc',
    tieBreak: `state <> 'down', dead DESC, lag DESC, id`,
  } as const
  const [totals, troubled, held, flow] = await Promise.all([
    runtime.sql.query<z.output<typeof totalsView>>(
      `SELECT (SELECT count(*) FROM topic) AS topics,
              (SELECT coalesce(sum(next_offset - first_offset), 0)::bigint FROM queue_head) AS messages,
              count(*) AS subscriptions, count(*) FILTER (WHERE running) AS running, coalesce(sum(rate), 0) AS rate,
              coalesce(sum(lag), 0)::bigint AS lag, coalesce(sum(dead), 0)::bigint AS dead
       FROM (${PROGRESS}) progress`,
    ),
    summarize(runtime, TROUBLED, [], { ...page, ...worstFirst }),
    listUploads(runtime, { ...page, status: 'held' }),
    readFlow(runtime),
  ])
  return {
    totals: onlyRow(totals.rows),
    attention: {
      redisIsDown: runtime.redis.status !== 'ready',
      subscriptions: troubled.items,
      heldUploads: held.items,
      more: troubled.total - troubled.items.length + held.total - held.items.length,
    },
    flow,
  }
}
