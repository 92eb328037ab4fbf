import { parseJson } from './json'

export interface WireMessage {
  id: string
  queue: number
  offset: number
  key: string | null
  time: string
  contentType: string
  properties: Record<string, string>
  body: Uint8Array
  attempt?: number
}

export class Message {
  /** The same in every delivery of this message. */
  readonly id: string
  readonly queue: number
  readonly offset: number
  readonly key: string | null
  readonly contentType: string
  readonly properties: Record<string, string>
  /** 1 the first time. */
  readonly attempt: number
  readonly #wire: WireMessage

  constructor(
    readonly topic: string,
    wire: WireMessage,
  ) {
    this.id = wire.id
    this.queue = wire.queue
    this.offset = wire.offset
    this.key = wire.key
    this.contentType = wire.contentType
    this.properties = wire.properties
    this.attempt = wire.attempt ?? 1
    this.#wire = wire
  }

  /** When the topic took it. */
  get time(): Date {
    return new Date(this.#wire.time)
  }

  /** A view of its whole batch, so copy it to keep it for long. */
  bytes(): Uint8Array {
    return this.#wire.body
  }

  text(): string {
    return (this.#wire.body as Buffer).toString()
  }

  /** An integer beyond 2^53 is a bigint, and a decimal that a double would round is a LosslessNumber. */
  json<Value = unknown>(): Value {
    return parseJson(this.text()) as Value
  }
}
