/**
 * The stored form of a run of messages, version 1. Integers are big-endian.
 *
 *   batch   u8 version, u32 count, (count + 1) × u32 position, records
 *   record  u16 key length (0xffff: no key), u32 envelope length, key, envelope as JSON, body
 *
 * Record i lies between positions i and i + 1 and needs nothing outside itself, so PostgreSQL can
 * cut a single message out of a batch (the `batch_record` function of the first migration).
 */
import { EnvelopeEncoder, type EnvelopeJson } from './envelope-json'
import type { Envelope, Message, NewMessage, Position } from './message'

const VERSION = 1
const POSITIONS_AT = 5
const RECORD_HEADER = 6
const NO_KEY = 0xffff
const BATCH_BYTES = 256 * 1024

export interface EncodedBatch {
  count: number
  data: Buffer
}

/** Collects one queue's messages into batches. */
export class BatchWriter {
  private messages: NewMessage[] = []
  private envelopes: EnvelopeJson[] = []
  private readonly encoder = new EnvelopeEncoder()
  private bytes = 0

  /** Returns a batch each time one is full. */
  add(message: NewMessage): EncodedBatch | undefined {
    const envelope = this.encoder.encode(message.envelope)
    const keyBytes = message.key === undefined ? 0 : Buffer.byteLength(message.key)
    this.messages.push(message)
    this.envelopes.push(envelope)
    this.bytes += RECORD_HEADER + keyBytes + envelope.head.length + envelope.tail.length + message.body.length
    return this.bytes >= BATCH_BYTES ? this.close() : undefined
  }

  /** Returns what has been added since the last batch, if anything. */
  flush(): EncodedBatch | undefined {
    return this.messages.length > 0 ? this.close() : undefined
  }

  close(): EncodedBatch {
    const count = this.messages.length
    let at = POSITIONS_AT + 4 * (count + 1)
    const data = Buffer.allocUnsafe(at + this.bytes)
    data.writeUInt8(VERSION, 0)
    data.writeUInt32BE(count, 1)
    this.messages.forEach(({ key, body }, index) => {
      const { head, tail } = this.envelopes[index] as EnvelopeJson
      const keyBytes = key === undefined ? 0 : data.write(key, at + RECORD_HEADER)
      data.writeUInt32BE(at, POSITIONS_AT + 4 * index)
      data.writeUInt16BE(key === undefined ? NO_KEY : keyBytes, at)
      data.writeUInt32BE(head.length + tail.length, at + 2)
      at += RECORD_HEADER + keyBytes
      data.set(head, at)
      at += head.length
      for (let place = 0; place < tail.length; place++) data[at++] = tail.charCodeAt(place)
      data.set(body, at)
      at += body.length
    })
    data.writeUInt32BE(at, POSITIONS_AT + 4 * count)
    this.messages = []
    this.envelopes = []
    this.bytes = 0
    return { count, data }
  }
}

/** A batch of one, for keeping a copy of a message outside the log. */
export function encodeCopy(message: NewMessage): Buffer {
  const writer = new BatchWriter()
  return (writer.add(message) ?? writer.close()).data
}

export function decodeCopy(data: Buffer, position: Position, time: number): Message {
  return decodeBatch(data, position, time)[0] as Message
}

/** The batch's messages from `fromOffset` on. Their bodies are views of `data`. */
export function decodeBatch(data: Buffer, first: Position, time: number, fromOffset = 0): Message[] {
  if (data[0] !== VERSION) throw new Error(`Batch format ${data[0]} was written by a newer Millrace`)
  const count = data.readUInt32BE(1)
  const messages: Message[] = []
  for (let index = Math.max(0, fromOffset - first.offset); index < count; index++) {
    const start = data.readUInt32BE(POSITIONS_AT + 4 * index)
    const end = data.readUInt32BE(POSITIONS_AT + 4 * index + 4)
    messages.push(decodeRecord(data, first.queue, first.offset + index, time, start, end))
  }
  return messages
}

// Neighbouring records mostly have the same envelope, which is then parsed once.
let lastEnvelope = { json: '', parsed: { contentType: '' } as Envelope }

export function decodeRecord(
  data: Buffer,
  queue: number,
  offset: number,
  time: number,
  start = 0,
  end = data.length,
): Message {
  const keyBytes = data.readUInt16BE(start)
  const keyAt = start + RECORD_HEADER
  const envelopeAt = keyBytes === NO_KEY ? keyAt : keyAt + keyBytes
  const bodyAt = envelopeAt + data.readUInt32BE(start + 2)
  const json = data.toString('utf8', envelopeAt, bodyAt)
  if (json !== lastEnvelope.json) lastEnvelope = { json, parsed: JSON.parse(json) }
  const key = keyBytes === NO_KEY ? undefined : data.toString('utf8', keyAt, envelopeAt)
  return { queue, offset, time, key, envelope: lastEnvelope.parsed, body: data.subarray(bodyAt, end) }
}
