import { z } from 'zod'
import { unknownTopic } from '@/lib/log/append'
import { lockTopic, removeTopic } from '@/lib/log/deleted-topics'
import { findTopic, TOPIC_CHANGED } from '@/lib/log/topics'
import { type Sql, transaction } from '@/lib/platform/postgres'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { SUBSCRIPTION_CHANGED } from './hints'
import { PROGRESS } from './progress'

export const topicContents = z.object({
  messages: z.number(),
  bytes: z.number(),
  delayedMessages: z.number().describe('Those that are still pending.'),
  deadLetters: z.number(),
  subscriptions: z.array(z.object({ group: z.string(), running: z.boolean(), lag: z.number() })),
})
type TopicContents = z.output<typeof topicContents>

/** What would go with the topic. */
export async function readContents(sql: Sql, name: string): Promise<TopicContents> {
  const { rows } = await sql.query<TopicContents>(
    `SELECT h.*, s.*, (SELECT count(*) FROM delayed_message WHERE topic_id = t.id) AS "delayedMessages"
     FROM topic t, LATERAL (
       SELECT sum(next_offset - first_offset)::bigint AS messages, sum(bytes)::bigint AS bytes
       FROM queue_head WHERE topic_id = t.id
     ) h, (
       SELECT coalesce(sum(dead), 0)::bigint AS "deadLetters", coalesce(json_agg(
         json_build_object('group', "group", 'running', running, 'lag', lag) ORDER BY "group"), '[]') AS subscriptions
       FROM (${PROGRESS}) progress WHERE topic = $1
     ) s WHERE t.name = $1`,
    [name],
  )
  if (!rows[0]) throw unknownTopic(name)
  return rows[0]
}

/** Returns what went with it. Unless `confirmed`, refuses with a list of that, or deletes only an empty topic. */
export async function deleteTopic({ sql: pool, hints }: Runtime, name: string, confirmed: boolean) {
  const { id } = await findTopic(pool, name)
  const contents = await readContents(pool, name)
  if (!confirmed) refuseIfAny(name, contents)
  const subscriptions = await transaction(pool, async (sql) => {
    // Subscriptions come before heads in the order of locks.
    const locked = await sql.query<{ id: number }>(
      'SELECT id FROM subscription WHERE topic_id = $1 ORDER BY id FOR UPDATE',
      [id],
    )
    await lockTopic(sql, id)
    // Nothing more can arrive now, but something may have since the first look.
    if (!confirmed) refuseIfAny(name, await readContents(sql, name))
    await removeTopic(sql, id)
    return locked.rows
  })
  hints.send(TOPIC_CHANGED, id)
  for (const subscription of subscriptions) hints.send(SUBSCRIPTION_CHANGED, subscription.id)
  return contents
}

function refuseIfAny(
  name: string,
  { messages, delayedMessages, subscriptions, deadLetters }: TopicContents,
): void {
  const counts = {
    message: messages,
    'delayed message': delayedMessages,
    subscription: subscriptions.length,
    'dead letter': deadLetters,
  }
  const lost = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`)
  if (lost.length === 0) return
  throw new Problem(
    409,
    `Deleting "${name}" also deletes ${new Intl.ListFormat('en-GB').format(lost)}, and cannot be undone. To go ahead, add ?confirm=true.`,
  )
}
