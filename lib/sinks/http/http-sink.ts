import type { KeyObject } from 'node:crypto'
import { type Message, messageId } from '@/lib/log/message'
import { type Exchange, Origin, retryAfterMs } from '@/lib/platform/outbound'
import {
  DELIVERED,
  type Delivery,
  ONE_AT_A_TIME,
  type Outcome,
  type Sink,
  type SinkContext,
} from '@/lib/sinks/sink'
import type { HttpSettings } from './settings'
import { sign, signingKey } from './signature'
import { answerText, requestText } from './transcript'

const KEPT_ANSWER_BYTES = 64 * 1024
const SHOWN_ANSWER_BYTES = 500

interface Endpoint {
  origin: Origin
  path: string
}

export class HttpSink implements Sink {
  readonly batch = ONE_AT_A_TIME
  private readonly endpoints: Endpoint[]
  private readonly key: KeyObject
  private closed = false

  constructor(
    settings: HttpSettings,
    private readonly context: SinkContext,
  ) {
    if (!settings.secret) throw new Error('The HTTP sink has no signing secret')
    this.key = signingKey(settings.secret)
    this.endpoints = settings.urls.map((text) => {
      const { origin, pathname, search } = new URL(text)
      const limits = { timeoutMs: context.timeoutMs, keepBytes: KEPT_ANSWER_BYTES }
      return { origin: new Origin(origin, limits), path: pathname + search }
    })
  }

  async send(batch: readonly Delivery[]): Promise<Outcome> {
    const { message, sends, errors } = batch[0] as Delivery
    const { endpoints } = this
    const headers = this.headersFor(message, sends)
    const first = scatter(message.offset) + errors
    for (let tried = 1; ; tried++) {
      const { origin, path } = endpoints[(first + tried) % endpoints.length] as Endpoint
      const request = { method: 'POST', path, headers, body: message.body } as const
      const exchange = await origin.request(request)
      this.context.trace?.(requestText(origin.origin, request), answerText(exchange))
      if (exchange.kind !== 'unreachable' || tried === endpoints.length || this.closed)
        return outcomeOf(exchange)
    }
  }

  close(): void {
    this.closed = true
    for (const { origin } of this.endpoints) origin.close()
  }

  private headersFor(message: Message, sends: number): string[] {
    const { topic } = this.context
    const id = messageId(topic.id, message)
    const timestamp = String(Math.floor(Date.now() / 1000))
    // biome-ignore format: a name and its value to a line
    const headers = [
      'content-type', message.envelope.contentType,
      'webhook-id', id,
      'webhook-timestamp', timestamp,
      'webhook-signature', sign(this.key, id, timestamp, message.body),
      'millrace-topic', topic.name,
      'millrace-queue', String(message.queue),
      'millrace-offset', String(message.offset),
      'millrace-attempt', String(sends + 1),
    ]
    if (message.key !== undefined) headers.push('millrace-key', encodeURIComponent(message.key))
    return headers
  }
}

/** As good as random, yet the same at every attempt, so that an error always moves on to the next address. */
const scatter = (offset: number) => Math.imul(offset, 0x9e3779b1) >>> 16

function outcomeOf(exchange: Exchange): Outcome {
  if (exchange.kind === 'answered') {
    const { status, body, headers } = exchange
    if (status >= 200 && status < 300) return DELIVERED
    const failure = { cause: `HTTP ${status}`, status, detail: body.toString('utf8', 0, SHOWN_ANSWER_BYTES) }
    return { kind: 'error', failure, retryAfterMs: retryAfterMs(headers) }
  }
  const detail = exchange.reason
  if (exchange.kind === 'unreachable')
    return { kind: 'unreachable', failure: { cause: 'Cannot connect', detail } }
  return {
    kind: 'error',
    failure: { cause: exchange.kind === 'timeout' ? 'Timed out' : 'Connection broke', detail },
  }
}
