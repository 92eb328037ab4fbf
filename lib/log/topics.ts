import { prepared, type Sql } from '@/lib/platform/postgres'
import { invalidFields } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { checkName } from '@/lib/platform/schemas'
import { unknownTopic } from './append'
import { refuseDelayTopic } from './delayed/refusals'
import type { TopicRef } from './message'
import { forgetAllowance } from './rate-limit'
import type { TopicSettings } from './topic-settings'

/** Sent with a topic's id when it is edited or deleted. */
export const TOPIC_CHANGED = 'topic-changed'

export interface Topic extends TopicRef {
  readonly delayed: boolean
  readonly rateLimit: number | null
}

const selectTopic = prepared<Topic>(
  'select-topic',
  'SELECT id, name, queues, delayed, rate_limit AS "rateLimit" FROM topic WHERE name = $1',
)

export async function findTopic(sql: Sql, name: string): Promise<Topic> {
  const [topic] = await selectTopic(sql, name)
  if (!topic) throw unknownTopic(name)
  return topic
}

/** The topic for a source to append to, which is created unless it exists. Refuses a delay topic. */
export async function ensureTopic(sql: Sql, name: string, queues = 1): Promise<TopicRef> {
  const topic = await findOrCreate(sql, name, queues, false)
  refuseDelayTopic(topic)
  return topic
}

async function findOrCreate(sql: Sql, name: string, queues: number, delayed: boolean): Promise<Topic> {
  await sql.query(
    `WITH created AS (
       INSERT INTO topic (name, queues, delayed)
       SELECT $1, $2, $3 WHERE NOT EXISTS (SELECT FROM topic WHERE name = $1)
       ON CONFLICT (name) DO NOTHING RETURNING id
     )
     INSERT INTO queue_head (topic_id, queue) SELECT id, generate_series(0, $2 - 1) FROM created`,
    [name, queues, delayed],
  )
  return findTopic(sql, name)
}

/** Where `queues`, `delayed` or `retentionHours` is left out, the stored value stays. */
export async function putTopic(
  { sql, db, hints }: Runtime,
  name: string,
  settings: TopicSettings,
): Promise<void> {
  checkName('topic', name)
  const { queues, delayed, ...editable } = settings
  const topic = await findOrCreate(sql, name, queues ?? 1, delayed ?? false)
  if (queues !== undefined && queues !== topic.queues)
    throw fixed('queues', `This topic has ${topic.queues}, and changing that would move keys between queues`)
  if (delayed !== undefined && delayed !== topic.delayed) {
    const kind = topic.delayed ? 'a delay topic' : 'not a delay topic'
    throw fixed('delayed', `This is ${kind}, and delayed and immediate messages never share a topic`)
  }
  await db.topic.updateMany({ where: { id: topic.id }, data: editable })
  if (editable.rateLimit !== topic.rateLimit) await forgetAllowance(sql, topic.id)
  hints.send(TOPIC_CHANGED, topic.id)
}

const fixed = (field: string, why: string) =>
  invalidFields([{ field, message: `${why}. Create a new topic instead` }], 409)
