import { request } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { useMillrace } from '../support/fixtures.js'
import { ADMIN_KEY, numbered } from '../support/millrace.js'

const millrace = useMillrace()
const JSON_TYPE = { 'content-type': 'application/json' }
const NDJSON = { 'content-type': 'application/x-ndjson' }
const MIB = 1024 * 1024

const send = (topic, body, headers) => millrace.request(`POST /topics/${topic}/messages`, body, headers)
const stored = async (topic) => (await millrace.api(`GET /topics/${topic}`)).messages
const latest = async (topic) => (await millrace.api(`GET /topics/${topic}/messages?limit=200`)).items

test('a message keeps its bytes, key, type and properties', async () => {
  const topic = await millrace.topic()
  const body = '{ "id": 9007199254740993,\n "price": 1.10 }'
  const headers = { ...JSON_TYPE, 'millrace-key': 'café', 'millrace-properties': '{"traceId":"t1"}' }
  const { id } = (await send(topic, body, headers)).body
  expect(await millrace.api(`GET /messages/${id}`)).toMatchObject({
    topic,
    body,
    key: 'café',
    contentType: 'application/json',
    properties: { traceId: 't1' },
    origin: { type: 'api', by: 'MILLRACE_ADMIN_KEY' },
  })

  const bytes = Buffer.from([0, 255, 10, 128])
  const binary = (await send(topic, bytes, { 'content-type': 'image/png' })).body
  expect(await millrace.api(`GET /messages/${binary.id}`)).toMatchObject({
    offset: 1,
    encoding: 'base64',
    body: bytes.toString('base64'),
  })
})

test('NDJSON is a message a line, whatever its line endings and blank lines', async () => {
  const topic = await millrace.topic()
  const lines = '\ufeff{"a":{"b":9007199254740993}}\r\n\r\n{"a":{"b":"x"}}\n{}\n'
  const answer = await millrace.api(`POST /topics/${topic}/messages?keyPath=$.a.b`, lines, NDJSON)
  expect(answer.accepted).toBe(3)
  expect((await latest(topic)).map(({ key, body }) => [key, body])).toEqual([
    [null, '{}'],
    ['x', '{"a":{"b":"x"}}'],
    ['9007199254740993', '{"a":{"b":9007199254740993}}'],
  ])
})

test('a key always lands in the same queue, and keys spread over the queues', async () => {
  const topic = await millrace.topic({ queues: 4 })
  await millrace.publish(topic, numbered(60, 20))
  await millrace.publish(topic, numbered(60, 20))
  const messages = await latest(topic)
  expect(new Set(messages.map(({ key, queue }) => `${key} ${queue}`)).size).toBe(20)
  expect(new Set(messages.map(({ queue }) => queue)).size).toBe(4)
})

test('concurrent producers each get the offset that their message has', async () => {
  const topic = await millrace.topic()
  const answers = await Promise.all(numbered(200).map((message) => send(topic, message)))
  const bodyOf = new Map((await latest(topic)).map(({ id, body }) => [id, JSON.parse(body).n]))
  expect(answers.map(({ body }) => bodyOf.get(body.id))).toEqual(numbered(200).map(({ n }) => n))
})

test('an idempotency key stores once, even when the repeats race', async () => {
  const topic = await millrace.topic()
  const once = { 'idempotency-key': 'order-1' }
  const answers = await Promise.all(Array.from({ length: 20 }, () => send(topic, { n: 1 }, once)))
  expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1)
  expect((await send(topic, { n: 1 }, once)).body).toEqual(answers[0].body)
  expect(await stored(topic)).toBe(1)

  const other = await send(topic, { n: 2 }, once)
  expect(other.status).toBe(422)
  expect(other.body.detail).toContain('order-1')

  await millrace.sql(`UPDATE idempotency_key SET created_at = now() - interval '25 hours'`)
  expect((await send(topic, { n: 2 }, once)).status).toBe(200)
  expect(await stored(topic)).toBe(2)
})

test('an unknown topic is a 404 that says how to create it', async () => {
  const { status, headers, body } = await send('missing', { n: 1 })
  expect(status).toBe(404)
  expect(headers.get('content-type')).toBe('application/problem+json')
  expect(body.detail).toContain('PUT /api/v1/topics/missing')
  await millrace.api('PUT /topics/missing', {})
  expect((await send('missing', { n: 1 })).status).toBe(200)
})

test.each([
  ['a broken line', '{"a":1}\n\n{"a":}\n{"a":3}', NDJSON, 'line 3'],
  ['broken JSON', '{\n"a": 1,\n"b": oops\n}', JSON_TYPE, 'line 3'],
  ['bytes that are not UTF-8', Buffer.from('{"a":1}\n{"a":"\xe9"}', 'latin1'), NDJSON, 'line 2'],
  ['an empty body', '', JSON_TYPE, 'empty'],
  [
    'properties that are not text',
    '{}',
    { ...JSON_TYPE, 'millrace-properties': '{"a":1}' },
    'Millrace-Properties',
  ],
  ['an overlong key', '{}', { ...JSON_TYPE, 'millrace-key': 'k'.repeat(1025) }, '1024 bytes'],
])('%s is a 400 that names the cause, and stores nothing', async (_, body, headers, cause) => {
  const topic = await millrace.topic()
  const answer = await send(topic, body, headers)
  expect(answer.status).toBe(400)
  expect(answer.body.detail).toContain(cause)
  expect(await stored(topic)).toBe(0)
})

test('a message may have 4 MiB and no more', async () => {
  const topic = await millrace.topic()
  expect((await send(topic, Buffer.alloc(4 * MIB, 1))).status).toBe(200)
  expect((await send(topic, Buffer.alloc(4 * MIB + 1, 1))).status).toBe(413)
  const line = await send(topic, `1\n"${'x'.repeat(4 * MIB)}"`, NDJSON)
  expect([line.status, line.body.detail]).toEqual([413, expect.stringContaining('Line 2')])
  expect(await stored(topic)).toBe(1)
})

test('a request that declares more than 64 MiB is refused before its body is sent', async () => {
  const topic = await millrace.topic()
  const headers = { ...NDJSON, authorization: `Bearer ${ADMIN_KEY}`, 'content-length': 64 * MIB + 1 }
  const outgoing = request(`${millrace.url}/api/v1/topics/${topic}/messages`, { method: 'POST', headers })
  const response = await new Promise((resolve) => outgoing.on('response', resolve).flushHeaders())
  expect(await json(response)).toMatchObject({ status: 413, detail: expect.stringContaining('64 MiB') })
  outgoing.destroy()
})

test('a stream of undeclared length is refused once it passes the limit', async () => {
  const topic = await millrace.topic()
  async function* chunks() {
    for (let sent = 0; sent < 70; sent++) yield Buffer.alloc(MIB, '\n')
  }
  expect((await send(topic, chunks(), NDJSON)).status).toBe(413)
})

test('a topic keeps its number of queues', async () => {
  const topic = await millrace.topic({ queues: 3 })
  expect(await millrace.api(`PUT /topics/${topic}`, { description: 'Orders' })).toMatchObject({
    queues: 3,
    description: 'Orders',
  })
  expect((await millrace.request(`PUT /topics/${topic}`, { queues: 2 })).status).toBe(409)
})

test.each([
  ['PUT /topics/a%20b', {}, 'topic'],
  ['PUT /topics/fine', { queues: 0 }, 'queues'],
  ['PUT /topics/fine', { quues: 2 }, 'quues'],
  ['PUT /topics/fine', { description: 'a\0b' }, 'NUL'],
  ['GET /topics?sort=colour', undefined, 'sort'],
])('%s with %j names what is wrong', async (route, body, cause) => {
  const answer = await millrace.request(route, body)
  expect([answer.status, answer.body.detail]).toEqual([400, expect.stringContaining(cause)])
})

test('topics are searched, sorted and paged', async () => {
  for (const [name, count] of [
    ['list_a', 2],
    ['list_b', 3],
    ['list_c', 1],
    ['listed', 9],
  ]) {
    await millrace.api(`PUT /topics/${name}`, {})
    await millrace.publish(name, numbered(count))
  }
  const { items, total } = await millrace.api(
    'GET /topics?search=LIST_&sort=messages&direction=desc&pageSize=2&page=2',
  )
  expect([total, items.map(({ name }) => name)]).toEqual([3, ['list_c']])
})
