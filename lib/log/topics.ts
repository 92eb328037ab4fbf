import { prepared, type Sql } from '@/lib/platform/postgres'
import { invalidFields } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { checkName } from '@/lib/platform/schemas'
import { unknownTopic } from './append'
import type { TopicRef } from './message'
import type { TopicSettings } from './topic-settings'

const selectTopic = prepared<TopicRef>('select-topic', 'SELECT id, name, queues FROM topic WHERE name = $1')

export async function findTopic(sql: Sql, name: string): Promise<TopicRef> {
  const [topic] = await selectTopic(sql, name)
  if (!topic) throw unknownTopic(name)
  return topic
}

/** Creates the topic, with its queues' heads, unless it exists. */
export async function ensureTopic(sql: Sql, name: string, queues = 1): Promise<TopicRef> {
  await sql.query(
    `WITH created AS (
       INSERT INTO topic (name, queues) SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM topic WHERE name = $1)
       ON CONFLICT (name) DO NOTHING RETURNING id
     )
     INSERT INTO queue_head (topic_id, queue) SELECT id, generate_series(0, $2 - 1) FROM created`,
    [name, queues],
  )
  return findTopic(sql, name)
}

export async function putTopic({ sql, db }: Runtime, name: string, settings: TopicSettings): Promise<void> {
  checkName('topic', name)
  const { queues, ...editable } = settings
  const topic = await ensureTopic(sql, name, queues)
  if (queues !== undefined && queues !== topic.queues) {
    const message = `This topic has ${topic.queues}, and changing that would move keys between queues. Create a new topic instead`
    throw invalidFields([{ field: 'queues', message }], 409)
  }
  await db.topic.update({ where: { id: topic.id }, data: editable })
}
