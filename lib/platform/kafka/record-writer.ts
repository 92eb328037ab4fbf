// The records of a batch, the counterpart of fetch-answer.ts. kafkajs's own writer regroups headers
// by name, fails on a null one, and takes several buffers for each record.
import type { KafkaRecord } from './records'

type Field = Buffer | string | null

/** Varints are zigzag, seven bits a byte. The only negative one is the -1 of a null. */
const zigzag = (value: number) => (value < 0 ? 1 : value * 2)
const varintSize = (value: number) => Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7)
const lengthOf = (field: Field) => (field === null ? -1 : Buffer.byteLength(field))
const fieldSize = (field: Field) => varintSize(lengthOf(field)) + Math.max(0, lengthOf(field))

function recordSize({ key, value, headers }: KafkaRecord, offsetDelta: number): number {
  let size = 2 + varintSize(offsetDelta) + fieldSize(key) + fieldSize(value) + varintSize(headers.length)
  for (const [name, bytes] of headers) size += fieldSize(name) + fieldSize(bytes)
  return size
}

export function writeRecords(records: KafkaRecord[]): Buffer {
  const sizes = records.map(recordSize)
  const buffer = Buffer.allocUnsafe(sizes.reduce((sum, size) => sum + varintSize(size) + size, 0))
  let at = 0
  const varint = (value: number) => {
    let rest = zigzag(value)
    for (; rest >= 0x80; rest >>>= 7) buffer[at++] = rest | 0x80
    buffer[at++] = rest
  }
  const field = (given: Field) => {
    varint(lengthOf(given))
    if (given !== null) at += typeof given === 'string' ? buffer.write(given, at) : given.copy(buffer, at)
  }
  records.forEach(({ key, value, headers }, offsetDelta) => {
    varint(sizes[offsetDelta] as number)
    // No attributes, and the batch's own time.
    at = buffer.writeUInt16BE(0, at)
    varint(offsetDelta)
    field(key)
    field(value)
    varint(headers.length)
    for (const header of headers) header.forEach(field)
  })
  return buffer
}
