import { z } from 'zod'
import { operation } from '@/lib/api/operation'
import { findMessage } from '@/lib/log/find-message'
import { messageView, PREVIEW_BYTES, viewMessage } from '@/lib/log/message-view'
import { readLatest } from '@/lib/log/read'
import { findTopic } from '@/lib/log/topics'

const LATEST_BYTES = 32 * 1024 * 1024

export const messageOperations = [
  operation('GET /topics/{topic}/messages', {
    summary: "Read a topic's latest messages, newest first",
    query: z.object({ limit: z.coerce.number().int().min(1).max(200).default(20) }),
    answer: z.object({ items: z.array(messageView) }),
    run: async ({ runtime: { sql }, params, query }) => {
      const topic = await findTopic(sql, params.topic)
      const messages = await readLatest(sql, topic.id, query.limit, LATEST_BYTES)
      return { items: messages.map((message) => viewMessage(topic.id, message, PREVIEW_BYTES)) }
    },
  }),
  operation('GET /messages/{id}', {
    summary: 'Read one whole message',
    answer: messageView.extend({ topic: z.string() }),
    run: async ({ runtime, params }) => {
      const { topic, message } = await findMessage(runtime, params.id)
      return { ...viewMessage(topic.id, message), topic: topic.name }
    },
  }),
] as const
