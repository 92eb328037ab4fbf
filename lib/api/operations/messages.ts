import { z } from 'zod'
import { operation } from '@/lib/api/operation'
import { receipt } from '@/lib/log/append'
import { findMessage } from '@/lib/log/find-message'
import { messageView, PREVIEW_BYTES, viewMessage } from '@/lib/log/message-view'
import { readLatest } from '@/lib/log/read'
import { findTopic } from '@/lib/log/topics'
import { jsonPathText } from '@/lib/platform/json-path'

const LATEST_BYTES = 32 * 1024 * 1024

export const publishQuery = z.strictObject({
  keyPath: jsonPathText.optional().describe("Where each message's key is, such as $.customer.id."),
})

export const messageOperations = [
  operation('POST /topics/{topic}/messages', {
    summary: 'Publish one message, or one for each line of NDJSON',
    query: publishQuery,
    headers: {
      'Millrace-Key': 'The key of every message in which keyPath finds none.',
      'Millrace-Properties': 'A JSON object of text values that travels with each message.',
      'Idempotency-Key': 'A repeat within 24 hours stores nothing and gets the first answer.',
    },
    accepts: { 'application/json': z.unknown(), 'application/x-ndjson': z.string(), '*/*': z.string() },
    answer: receipt,
  }),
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
