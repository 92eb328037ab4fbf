import { afterAll, beforeAll, expect, test } from 'vitest'
import { gate } from '../support/endpoint.js'
import { startEndpoint } from '../support/fixtures.js'
import { Millrace, numbered } from '../support/millrace.js'
import { removeScratchFolders } from '../support/scratch.js'

const millrace = new Millrace()
beforeAll(() => millrace.start())
afterAll(async () => {
  await millrace.stop()
  removeScratchFolders()
})

const COUNT = 3000

test.each([
  ['kill -9 of the server', () => millrace.kill().then(() => millrace.start())],
  ['kill -9 of everything', () => millrace.kill({ everything: true }).then(() => millrace.start())],
  ['kill -9 of the worker', () => process.kill(millrace.workerPid, 'SIGKILL')],
  ['kill -9 of PostgreSQL', () => millrace.signalPrivate('postgresql', 'SIGKILL')],
  ['kill -9 of Redis', () => millrace.signalPrivate('redis', 'SIGKILL')],
])('%s during delivery loses nothing and keeps each key in order', async (_, fault) => {
  const topic = await millrace.topic({ queues: 2 })
  const [halfway, faulted] = [gate(), gate()]
  const endpoint = await startEndpoint(async ({ json }) => {
    if (json.n < COUNT / 2) return 200
    halfway.open()
    await faulted.opened
    return 200
  })
  await millrace.publish(topic, numbered(COUNT, 30))
  const { progress } = await millrace.subscribe(topic, { sink: endpoint.sink })
  await halfway.opened
  await fault()
  faulted.open()

  await expect.poll(progress).toMatchObject({ total: COUNT, delivered: COUNT, lag: 0, dead: 0 })
  const byKey = (numbers) => numbers.toSorted((a, b) => (a % 30) - (b % 30))
  expect(byKey(endpoint.numbers)).toEqual(byKey(numbered(COUNT).map(({ n }) => n)))
})

test('while the database hangs, producers get 503 with Retry-After, and a repeat stores once', async () => {
  const topic = await millrace.topic()
  const send = () =>
    millrace.request(`POST /topics/${topic}/messages`, { n: 1 }, { 'idempotency-key': 'once' })
  await millrace.publish(topic, numbered(1))
  millrace.signalPrivate('postgresql', 'SIGSTOP')
  const refused = await send().finally(() => millrace.signalPrivate('postgresql', 'SIGCONT'))
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '2'])

  await expect.poll(async () => (await send()).status).toBe(200)
  expect(await millrace.api(`GET /topics/${topic}`)).toMatchObject({ messages: 2 })
})

test('while the database hangs, bodies beyond the memory budget are refused at once', async () => {
  const topic = await millrace.topic()
  const body = Buffer.alloc(4 * 1024 * 1024, 1)
  await millrace.publish(topic, numbered(1))
  const unlock = await millrace.lockTable('queue_head')
  const answers = Array.from({ length: 70 }, () => millrace.request(`POST /topics/${topic}/messages`, body))
  const first = await Promise.race(answers).finally(unlock)
  expect([first.status, first.body.detail]).toEqual([503, expect.stringContaining('busy')])

  const accepted = (await Promise.all(answers)).filter(({ status }) => status === 200).length
  expect((await millrace.api(`GET /topics/${topic}`)).messages).toBe(accepted + 1)
})
