import fc from 'fast-check'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { BatchWriter, decodeBatch, decodeCopy, decodeRecord, encodeCopy } from '@/lib/log/batch-format'
import { useMillrace } from '../support/fixtures.js'

// For its migrated database.
const millrace = useMillrace()

const TIME = 1_800_000_000_000
const anyText = fc.string({ unit: 'binary', maxLength: 12 })
const envelope = fc.record(
  {
    contentType: anyText,
    properties: fc.dictionary(anyText, anyText, { maxKeys: 2, noNullPrototype: true }),
  },
  { requiredKeys: ['contentType'], noNullPrototype: true },
)
const body = fc.oneof(
  { weight: 5, arbitrary: fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes)) },
  {
    weight: 1,
    arbitrary: fc
      .tuple(fc.integer({ min: 60_000, max: 300_000 }), fc.nat(255))
      .map(([size, byte]) => Buffer.alloc(size, byte)),
  },
)
const key = fc.oneof(fc.constantFrom(undefined, '', '😀'.repeat(256)), anyText)
// Neighbours often share one envelope, which the writer and the reader both have a short cut for.
const messages = fc.array(envelope, { minLength: 1, maxLength: 3 }).chain((envelopes) =>
  fc.array(fc.record({ key, envelope: fc.constantFrom(...envelopes), body }), {
    minLength: 1,
    maxLength: 20,
    size: 'max',
  }),
)

/** Each batch with the position of its first message. */
function encode(given, offset) {
  const writer = new BatchWriter()
  const batches = [...given.map((message) => writer.add(message)), writer.flush()].filter(Boolean)
  return batches.map(({ count, data }) => {
    offset += count
    return { count, data, first: { queue: 3, offset: offset - count } }
  })
}

const comparable = (all) => all.map(({ body, ...rest }) => ({ ...rest, body: body.toString('base64') }))
const placed = (given, first) =>
  comparable(given.map((message, index) => ({ ...message, queue: 3, offset: first + index, time: TIME })))

test('what is written is read back, from any offset on', () => {
  const property = fc.property(messages, fc.nat(2 ** 30), fc.nat(20), (given, start, skip) => {
    const offset = start * 2 ** 20
    const read = encode(given, offset).flatMap(({ data, first }) =>
      decodeBatch(data, first, TIME, offset + skip),
    )
    expect(comparable(read)).toEqual(placed(given, offset).slice(skip))
    const copies = given.map((one, index) => decodeCopy(encodeCopy(one), { queue: 3, offset: index }, TIME))
    expect(comparable(copies)).toEqual(placed(given, 0))
  })
  fc.assert(property, { seed: 1, numRuns: 100 })
})

test('PostgreSQL cuts each message out of its batch', async () => {
  const client = new pg.Client(millrace.env.DATABASE_URL)
  await client.connect()
  onTestFinished(() => client.end())
  const property = fc.asyncProperty(messages, async (given) => {
    const read = []
    for (const { count, data, first } of encode(given, 0)) {
      const { rows } = await client.query(
        `SELECT substring($1::bytea FROM start + 1 FOR size) AS record
         FROM generate_series(0, $2::int - 1) index, batch_record($1, index) ORDER BY index`,
        [data, count],
      )
      read.push(...rows.map(({ record }, index) => decodeRecord(record, 3, first.offset + index, TIME)))
    }
    expect(comparable(read)).toEqual(placed(given, 0))
  })
  await fc.assert(property, { seed: 1, numRuns: 40 })
})
