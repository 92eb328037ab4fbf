import { randomUUID } from 'node:crypto'
import { setImmediate as afterThisTick } from 'node:timers/promises'
import { type Client, MillraceError } from './client'
import type { Content } from './outgoing'
import { PACKED } from './transport'

const BATCH_BYTES = 1024 * 1024

export interface Queued {
  /** An entry of a batch's `messages`. */
  description: string
  content: Content
  resolve(id: string): void
  reject(error: unknown): void
}

/**
 * Sends one topic's messages, one batch at a time, which is what keeps their order through
 * retries. There is no timer: what is added during a request goes in the next.
 */
export class Outbox {
  private readonly queued: Queued[] = []
  private sending = false
  /** Halved when a rate limit or a proxy refuses a batch for its size, and then creeping up again. */
  private fits = Number.POSITIVE_INFINITY

  constructor(
    private readonly client: Client,
    private readonly path: string,
    private readonly limits: { batchSize: number; retryForMs: number },
  ) {}

  add(message: Queued): void {
    this.queued.push(message)
    if (!this.sending) void this.sendAll()
  }

  private async sendAll(): Promise<void> {
    this.sending = true
    while (this.queued.length > 0) {
      await afterThisTick()
      await this.send(this.nextBatch())
    }
    this.sending = false
  }

  private nextBatch(): Queued[] {
    const most = Math.min(this.limits.batchSize, Math.floor(this.fits), this.queued.length)
    let count = 0
    for (let size = 0; size < BATCH_BYTES && count < most; ) {
      const { description, content } = this.queued[count++] as Queued
      size += description.length + content.size
    }
    return this.queued.splice(0, count)
  }

  private async send(batch: Queued[]): Promise<void> {
    try {
      const { ids } = await this.client.request<{ ids: string[] }>('POST', this.path, {
        body: pack(batch),
        headers: { 'content-type': PACKED, 'idempotency-key': randomUUID() },
        retryForMs: this.limits.retryForMs,
      })
      for (const [index, { resolve }] of batch.entries()) resolve(ids[index] as string)
      this.fits *= 1.05
    } catch (error) {
      if (error instanceof MillraceError && error.status === 413 && batch.length > 1) {
        this.fits = batch.length / 2
        return void this.queued.unshift(...batch)
      }
      const faults = faultsByIndex(error)
      // Were the later ones sent, they would overtake these when the caller sends them again.
      if (faults.size === 0) for (const { reject } of [...batch, ...this.queued.splice(0)]) reject(error)
      else {
        for (const [index, fault] of faults) batch[index]?.reject(new MillraceError(fault, 400))
        this.queued.unshift(...batch.filter((_, index) => !faults.has(index)))
      }
    }
  }
}

function pack(batch: Queued[]): Buffer {
  const head = `{"messages":[${batch.map(({ description }) => description).join()}]}\n`
  const packed = Buffer.allocUnsafe(
    batch.reduce((sum, { content }) => sum + content.size, Buffer.byteLength(head)),
  )
  let at = packed.write(head)
  for (const { content } of batch) {
    if (typeof content.body === 'string') packed.write(content.body, at)
    else packed.set(content.body, at)
    at += content.size
  }
  return packed
}

/** Which messages a batch was refused for. */
function faultsByIndex(error: unknown): Map<number, string> {
  const faults = new Map<number, string>()
  for (const { field, message } of (error instanceof MillraceError && error.details.errors) || []) {
    const [, index, part] = /^messages\.(\d+)\.?(.*)/.exec(field) ?? []
    if (index) faults.set(Number(index), part ? `${part}: ${message}` : message)
  }
  return faults
}
