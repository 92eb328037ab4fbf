import { createHash } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import type { Actor } from '@/lib/access/actor'
import type { Receipt } from '@/lib/log/append'
import { needsTime } from '@/lib/log/delayed/refusals'
import { messageId, type NewMessage, type TopicRef } from '@/lib/log/message'
import type { Publisher } from '@/lib/log/publisher'
import { queueOfKey } from '@/lib/log/topic-writer'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { PACKED } from '@/lib/sinks/pull/wire'
import { parseJsonBatch, parsePackedBatch } from './batch-body'
import { requestBodies } from './request-bodies'
import { shortHeader } from './request-headers'

// Holds a 4 MiB message even if JSON must escape every byte of it.
const LIMIT = {
  bytes: 32 * 1024 * 1024,
  refusal: () => new Problem(413, 'The request is larger than 32 MiB. Send its messages in several batches.'),
}

/** `POST /topics/{topic}/batches`: messages that each have their own key, type and properties. */
export class BatchRoute {
  constructor(
    private readonly runtime: Runtime,
    private readonly publisher: Publisher,
  ) {}

  async answer(request: IncomingMessage, actor: Actor, topicName: string) {
    const topic = await this.publisher.topic(topicName)
    if (topic.delayed) throw needsTime(topic)
    const key = shortHeader(request, 'idempotency-key')
    const parse = request.headers['content-type'] === PACKED ? parsePackedBatch : parseJsonBatch
    return requestBodies.read(request, LIMIT, async (body) => {
      const messages = parse(body, actor)
      const most = Math.ceil(topic.rateLimit ?? messages.length)
      if (messages.length > most && !(await this.isRepeat(topic, key))) {
        throw new Problem(
          413,
          `The rate limit of "${topic.name}" allows at most ${most} messages in one batch.`,
        )
      }
      const idempotency = key
        ? { key, fingerprint: createHash('sha256').update(body).digest('base64') }
        : undefined
      const receipt = await this.publisher.publish(topic, { messages, bytes: body.length, idempotency })
      return { ...receipt, ids: idsOf(topic, messages, receipt) }
    })
  }

  /** A batch that was stored before the limit was lowered must still get its answer. */
  private async isRepeat({ id: topicId }: TopicRef, key: string | undefined): Promise<boolean> {
    return key !== undefined && (await this.runtime.db.idempotencyKey.count({ where: { topicId, key } })) > 0
  }
}

/** Messages without a key went together, to the one queue that has more than its keyed ones. */
function idsOf(topic: TopicRef, messages: NewMessage[], { ranges }: Receipt): string[] {
  const queues = messages.map(({ key }) => (key === undefined ? undefined : queueOfKey(key, topic.queues)))
  const keyless = ranges.find(
    ({ queue, count }) => queues.filter((own) => own === queue).length < count,
  )?.queue
  const next = new Map(ranges.map(({ queue, firstOffset }) => [queue, firstOffset]))
  return queues.map((queue = keyless as number) => {
    const offset = next.get(queue) as number
    next.set(queue, offset + 1)
    return messageId(topic.id, { queue, offset })
  })
}
