import { readFileSync } from 'node:fs'
import path from 'node:path'
import pg from 'pg'
import { expect, test } from 'vitest'
import { decodeBatch } from '@/lib/log/batch-format'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'
import { startSecondServer } from '../support/second-server.js'

const millrace = useMillrace()
const HOUR = 3_600_000

const iso = (ms) => new Date(ms).toISOString()
const at = (ms, repeat) => ({
  'millrace-deliver-at': iso(ms),
  ...(repeat && { 'millrace-repeat': JSON.stringify(repeat) }),
})
const delayTopic = (settings) => millrace.topic({ delayed: true, ...settings })
const send = (topic, body, headers) => millrace.request(`POST /topics/${topic}/messages`, body, headers)
const pending = (topic, query = '') => millrace.api(`GET /topics/${topic}/delayed${query}`)
const stored = async (topic) => (await millrace.api(`GET /topics/${topic}`)).messages
const cancel = (topic, id) => millrace.api(`DELETE /topics/${topic}/delayed/${id}`)

/** The topic's messages, oldest first, once nothing is pending. */
async function whenFired(topic) {
  await expect.poll(async () => (await pending(topic)).total).toBe(0)
  return (await millrace.api(`GET /topics/${topic}/messages?limit=200`)).items.toReversed()
}

test('a message waits for its time, and arrives with its bytes, key and properties', async () => {
  const [topic, endpoint] = [await delayTopic(), await startEndpoint()]
  await millrace.subscribe(topic, { sink: endpoint.sink })
  const due = Date.now() + 700
  const body = '{ "id": 9007199254740993 }'
  const { body: answer } = await send(topic, body, {
    ...at(due),
    'content-type': 'application/json',
    'millrace-key': 'k',
    'millrace-properties': '{"a":"b"}',
  })
  expect(answer).toEqual({ accepted: 1, id: expect.any(String), ids: [answer.id] })

  const [message] = await whenFired(topic)
  expect(message).toMatchObject({ body, key: 'k', properties: { a: 'b' } })
  expect(message.origin).toEqual({ type: 'delayed', id: answer.id, occurrence: 0 })
  expect(Date.parse(message.time)).toBeGreaterThanOrEqual(due)
  await expect.poll(() => endpoint.accepted.map((request) => String(request.body))).toEqual([body])
  expect(await cancel(topic, answer.id)).toEqual({ cancelled: false })
})

test('lines get their ids in order, and messages arrive by time and then as they were sent', async () => {
  const topic = await delayTopic()
  const unlock = await holdFiring(topic)
  const later = await millrace.publish(topic, numbered(20), at(Date.now() - 1_000))
  const sooner = await millrace.publish(topic, numbered(20, 0, 20), at(Date.now() - HOUR))
  await unlock()
  const fired = await whenFired(topic)
  expect(fired.map(({ origin }) => origin.id)).toEqual([...sooner.ids, ...later.ids])
  expect(fired.map(({ body }) => JSON.parse(body))).toEqual([...numbered(20, 0, 20), ...numbered(20)])
})

/** Takes the topic as another worker would. Resolves to the function that lets it go. */
async function holdFiring(topic) {
  const client = new pg.Client(millrace.env.DATABASE_URL)
  await client.connect()
  await client.query('BEGIN')
  await client.query('SELECT FROM topic WHERE name = $1 FOR NO KEY UPDATE', [topic])
  return () => client.end()
}

test.each([
  ['its count', () => ({ every: 0.1, times: 3 }), 3],
  ['its expiry, inclusive', (start) => ({ every: 0.1, times: 9, until: iso(start + 300) }), 4],
  ['its expiry, with growing gaps', (start) => ({ base: 2, until: iso(start + 29_999) }), 4],
])('a series ends at %s, and misses no occurrence that is overdue', async (_, repeat, count) => {
  const topic = await delayTopic()
  const start = Date.now() - 30_000
  const { id } = await millrace.publish(topic, numbered(1), at(start, repeat(start)))
  expect((await whenFired(topic)).map(({ origin }) => origin)).toEqual(
    numbered(count).map(({ n }) => ({ type: 'delayed', id, occurrence: n })),
  )
})

test('a series from long ago begins now, and a cancel stops the rest of it', async () => {
  const topic = await delayTopic()
  const { id } = await millrace.publish(topic, numbered(1), at(0, { every: 3_600 }))
  await expect.poll(() => stored(topic)).toBe(1)
  const [next] = (await pending(topic)).items
  expect(next).toMatchObject({ id, occurrence: 1, repeat: { every: 3_600 } })
  expect(Date.parse(next.deliverAt)).toBeGreaterThan(Date.now())
  expect([await cancel(topic, id), await cancel(topic, id)]).toEqual([
    { cancelled: true },
    { cancelled: false },
  ])
  expect(await whenFired(topic)).toHaveLength(1)
})

test('a message is either cancelled or appended, however close the race', async () => {
  const topic = await delayTopic()
  const { ids } = await millrace.publish(topic, numbered(60), at(Date.now() + 100))
  const answers = await Promise.all(ids.map((id) => cancel(topic, id)))
  const fired = (await whenFired(topic)).map(({ origin }) => origin.id)
  expect(fired).toEqual(ids.filter((_, index) => !answers[index].cancelled))
})

test('pending messages are listed soonest first, and found by id or key', async () => {
  const [topic, other] = [await delayTopic(), await delayTopic()]
  const text = `x${'é'.repeat(40_000)}`
  const large = (await send(topic, text, at(Date.now() + 2 * HOUR))).body
  const { ids } = await millrace.publish(topic, numbered(3, 3), at(Date.now() + HOUR))
  const idsOf = async (query) => (await pending(topic, query)).items.map(({ id }) => id)
  expect(await idsOf()).toEqual([...ids, large.id])
  expect(await idsOf('?pageSize=2&page=2')).toEqual([ids[2], large.id])
  expect(await idsOf('?search=k1')).toEqual([ids[1]])
  expect(await pending(topic, `?search=${large.id}`)).toMatchObject({
    total: 1,
    items: [{ size: 80_001, encoding: 'utf8', truncated: true, repeat: null }],
  })
  expect((await millrace.request(`DELETE /topics/${other}/delayed/${large.id}`)).status).toBe(404)
  expect(await stored(topic)).toBe(0)
})

test('an idempotency key schedules once, and stands for the time too', async () => {
  const topic = await delayTopic()
  const once = { ...at(Date.now() + HOUR), 'idempotency-key': 'a' }
  const answers = await Promise.all([1, 2, 3].map(() => millrace.publish(topic, numbered(2), once)))
  expect(await millrace.publish(topic, numbered(2), once)).toEqual(answers[2])
  expect((await pending(topic)).items.map(({ id }) => id)).toEqual(answers[0].ids)
  await expect(millrace.publish(topic, numbered(2), { ...once, ...at(0) })).rejects.toThrow('422')
})

test('delayed and immediate messages never share a topic', async () => {
  const [delayed, ordinary] = [await delayTopic(), await millrace.topic()]
  const refusals = [
    await send(delayed, { n: 1 }),
    await millrace.request(`POST /topics/${delayed}/batches`, { messages: [{ body: '1' }] }),
    await send(ordinary, { n: 1 }, at(0)),
    await send(ordinary, { n: 1 }, { 'millrace-repeat': '{"every":1}' }),
    await millrace.request(`PUT /topics/${delayed}`, { delayed: false }),
    await millrace.request(`PUT /topics/${ordinary}`, { delayed: true }),
  ]
  expect(refusals.map(({ status }) => status)).toEqual([400, 400, 400, 400, 409, 409])
  for (const { body } of refusals) expect(body.detail).toContain('never share a topic')
})

test('a source is refused a delay topic', async () => {
  await millrace.api('PUT /topics/kbart.rows', { delayed: true })
  const file = new URL('../samples/Weirside_Global_RiverStudies_2026-11-02.txt', import.meta.url)
  const { id } = (await millrace.upload(path.basename(file.pathname), readFileSync(file))).body
  await expect
    .poll(() => millrace.api(`GET /kbart/uploads/${id}`))
    .toMatchObject({ status: 'refused', reason: expect.stringContaining('is a delay topic') })
})

test.each([
  [{ 'millrace-deliver-at': '2030-01-01T09:00:00' }, 'with a zone'],
  [{ 'millrace-deliver-at': '9999-01-01T09:00:00Z' }, '10 years'],
  [{ ...at(0), 'millrace-repeat': 'every 5' }, 'Use JSON'],
  [at(0, { times: 3 }), '"every" or "base"'],
  [at(0, { every: 1, base: 2 }), '"every" or "base"'],
  [at(0, { every: 0 }), 'Millrace-Repeat.every'],
  [at(0, { every: 1, count: 2 }), 'count'],
  [at(HOUR, { every: 1, until: iso(0) }), 'before the first'],
])('%j is a 400 that names the cause', async (headers, cause) => {
  const { status, body } = await send(await delayTopic(), { n: 1 }, headers)
  expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)])
})

test('a request may have 100,000 delayed messages and no more', async () => {
  const headers = { ...at(0), 'content-type': 'application/x-ndjson' }
  expect((await send(await delayTopic(), '1\n'.repeat(100_001), headers)).status).toBe(413)
})

test('each occurrence is appended once, by two servers of which one is killed', async () => {
  const second = await startSecondServer(millrace)
  const topic = await delayTopic({ queues: 3 })
  const { ids } = await second.publish(topic, numbered(1_000, 50), at(Date.now(), { every: 0.1, times: 12 }))
  await expect.poll(() => stored(topic)).toBeGreaterThan(2_000)
  await second.kill()
  await whenFired(topic)

  const batches = await millrace.sql(
    'SELECT data FROM batch JOIN topic t ON t.id = topic_id WHERE name = $1 ORDER BY end_offset',
    [topic],
  )
  const origins = batches
    .flatMap(({ data }) => decodeBatch(data, { queue: 0, offset: 0 }, 0))
    .map(({ envelope }) => envelope.origin)
  const occurrences = new Map(ids.map((id) => [id, []]))
  for (const { id, occurrence } of origins) occurrences.get(id).push(occurrence)
  expect(new Set([...occurrences.values()].map(String))).toEqual(new Set(['0,1,2,3,4,5,6,7,8,9,10,11']))
})
