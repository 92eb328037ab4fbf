import { Producer, Reject } from 'millrace/sdk'
import { expect, test } from 'vitest'
import { useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'
import { connectionTo, pullSubscription } from '../support/pull.js'

const millrace = useMillrace()
const newProducer = (options) => new Producer({ ...connectionTo(millrace), ...options })

test('consumers share a group, and each key stays in order through failures', async () => {
  const { topic, consume, progress } = await pullSubscription(millrace, { queues: 4, retryIntervals: '5;-1' })
  const byKey = new Map()
  const seenIds = new Map()
  const shares = [0, 0, 0]
  for (const index of shares.keys()) {
    consume(async (message) => {
      const { n } = message.json()
      if (n % 97 === 0 && message.attempt < 3) throw new Error('not now')
      shares[index]++
      seenIds.set(n, message.id)
      byKey.set(message.key, [...(byKey.get(message.key) ?? []), n])
    })
  }
  const producer = newProducer({ batchSize: 500 })
  const sent = numbered(3000, 200)
  const ids = await Promise.all(sent.map((body) => producer.send(topic, body, { key: body.key })))

  await expect.poll(progress).toMatchObject({ delivered: 3000, lag: 0, dead: 0, failures: 62 })
  for (const [key, got] of byKey)
    expect(got).toEqual(sent.filter((each) => each.key === key).map(({ n }) => n))
  expect(sent.map(({ n }) => seenIds.get(n))).toEqual(ids)
  expect(Math.min(...shares)).toBeGreaterThan(300)
})

test('bytes, text and 64-bit integers survive, each under the id that send gave', async () => {
  const { topic, consume } = await pullSubscription(millrace, { queues: 8 })
  const producer = newProducer()
  const bytes = Uint8Array.from({ length: 256 }, (_, index) => index)
  const text = '\ufeff"é\0\n😀\\'
  const ids = await Promise.all([
    producer.send(topic, bytes),
    producer.send(topic, text, { key: 'ключ', properties: { trace: 'é' } }),
    producer.send(topic, { id: 9223372036854775807n, small: 1.5 }),
    producer.send(topic, '{"amount": 0.12345678901234567890}', { contentType: 'application/json' }),
  ])
  const got = new Map()
  consume((message) => got.set(message.id, message))
  await expect.poll(() => got.size).toBe(4)

  const [binary, plain, big, exact] = ids.map((id) => got.get(id))
  expect([...binary.bytes()]).toEqual([...bytes])
  expect(plain).toMatchObject({ key: 'ключ', properties: { trace: 'é' }, attempt: 1, topic })
  expect(plain.text()).toBe(text)
  expect(big.json()).toEqual({ id: 9223372036854775807n, small: 1.5 })
  expect(String(exact.json().amount)).toBe('0.12345678901234567890')
})

test('Reject makes a dead letter at once', async () => {
  const { group, publish, consume, progress } = await pullSubscription(millrace)
  await publish(numbered(1))
  consume(() => {
    throw new Reject('no such customer')
  })
  await expect
    .poll(progress)
    .toMatchObject({ dead: 1, failures: 1, lastFailure: { detail: 'no such customer' } })
  const { items } = await millrace.api(`GET /dead-letters?group=${group}`)
  expect(items).toMatchObject([{ cause: 'Rejected by the consumer' }])
})
