import { randomUUID } from 'node:crypto'
import { crc32 } from 'node:zlib'
import { Change } from './change'
import { type Client, type Connection, clientFor, segment, wholeNumber } from './client'
import { Outbox } from './outbox'
import { contentOf, type DelayOptions, delayHeaders, type SendOptions } from './outgoing'

// The promise and closures of a waiting message.
const OVERHEAD_BYTES = 256
const DELAYED_AT_ONCE = 32

export interface ProducerOptions extends Connection {
  /** The most messages in one request. 2,000 unless given. */
  batchSize?: number
  /** How long a request is retried while Millrace is away, busy or over a rate limit. 2 minutes unless given. */
  retryForMs?: number
  /** Beyond about this much waiting, `send` refuses. 64 MiB unless given. */
  maxBufferedBytes?: number
}

export class ProducerFull extends Error {
  override readonly name = 'ProducerFull'
}

/** Publishes in batches. Each topic gets its messages in the order of the calls to `send`. */
export class Producer {
  private readonly client: Client
  private readonly limits: Required<Omit<ProducerOptions, keyof Connection>>
  private readonly outboxes = new Map<string, Outbox>()
  private readonly settled = new Change()
  /** Delayed messages go one a request. A key always takes the same line, which keeps its order. */
  private readonly delayedLines: Promise<unknown>[] = []
  private delayedCount = 0
  private buffered = 0
  private closed = false

  constructor(options: ProducerOptions = {}) {
    const { batchSize = 2_000, retryForMs = 120_000, maxBufferedBytes = 64 * 1024 * 1024 } = options
    this.client = clientFor(options)
    this.limits = { batchSize: wholeNumber('batchSize', batchSize, 10_000), retryForMs, maxBufferedBytes }
  }

  /** Resolves to the message's id once it is on disk. A string or bytes go as they are, anything else as JSON. */
  send(topic: string, body: unknown, { key, contentType, properties }: SendOptions = {}): Promise<string> {
    return new Promise((resolve, reject) => {
      const outbox = this.outboxFor(topic)
      const content = contentOf(body, contentType)
      const { size } = content
      const type = content.contentType === 'application/json' ? undefined : content.contentType
      const description = JSON.stringify({ size, key, contentType: type, properties })
      const release = this.reserve(size + description.length)
      outbox.add({
        description,
        content,
        resolve: (id) => release(resolve(id)),
        reject: (error) => release(reject(error)),
      })
    })
  }

  /** For a delay topic. Resolves to the id that `cancel` takes. */
  async sendDelayed(topic: string, body: unknown, options: DelayOptions): Promise<string> {
    const path = `/topics/${segment('topic', topic)}/messages`
    const { body: content, size, contentType } = contentOf(body, options.contentType)
    const headers = { ...delayHeaders(options), 'content-type': contentType, 'idempotency-key': randomUUID() }
    const release = this.reserve(size)
    const request = { body: content, headers, retryForMs: this.limits.retryForMs }
    const line = (options.key ? crc32(options.key) : this.delayedCount++) % DELAYED_AT_ONCE
    const post = () => this.client.request<{ id: string }>('POST', path, request).finally(release)
    const sent = Promise.resolve(this.delayedLines[line]).then(post, post)
    this.delayedLines[line] = sent
    return (await sent).id
  }

  /** Stops what is left of a delayed message. Resolves to whether anything was. */
  async cancel(topic: string, id: string): Promise<boolean> {
    const path = `/topics/${segment('topic', topic)}/delayed/${segment('id', id)}`
    const { retryForMs } = this.limits
    return (await this.client.request<{ cancelled: boolean }>('DELETE', path, { retryForMs })).cancelled
  }

  /** Resolves once the buffer is at most half full. Await it in a loop that does not await each `send`. */
  async ready(): Promise<void> {
    while (this.buffered > this.limits.maxBufferedBytes / 2) await this.settled.next()
  }

  /** Resolves once nothing is waiting. Each failure is reported by its own `send`. */
  async flush(): Promise<void> {
    while (this.buffered > 0) await this.settled.next()
  }

  /** Takes no more messages, and sends those that it has. */
  close(): Promise<void> {
    this.closed = true
    return this.flush()
  }

  private outboxFor(topic: string): Outbox {
    let outbox = this.outboxes.get(topic)
    if (!outbox) {
      outbox = new Outbox(this.client, `/topics/${segment('topic', topic)}/batches`, this.limits)
      this.outboxes.set(topic, outbox)
    }
    return outbox
  }

  /** Returns the function that gives the room back. */
  private reserve(size: number): (_?: unknown) => void {
    if (this.closed) throw new Error('This producer is closed')
    if (this.buffered >= this.limits.maxBufferedBytes) {
      throw new ProducerFull(
        'Too many messages are waiting to be sent. Await producer.ready() between sends.',
      )
    }
    this.buffered += size + OVERHEAD_BYTES
    return () => {
      this.buffered -= size + OVERHEAD_BYTES
      this.settled.announce()
    }
  }
}
