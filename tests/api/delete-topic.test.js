import { expect, test } from 'vitest'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'

const millrace = useMillrace()
const statusOf = async (route, body) => (await millrace.request(route, body)).status
const at = (ms) => ({ 'millrace-deliver-at': new Date(ms).toISOString() })

test('an empty topic is deleted without more ado', async () => {
  const route = `DELETE /topics/${await millrace.topic()}`
  expect([await statusOf(route), await statusOf(route)]).toEqual([200, 404])
})

test('deleting says first what goes, and the name then starts afresh', async () => {
  const topic = await millrace.topic({ delayed: true, rateLimit: 1_000_000 })
  const endpoint = await startEndpoint(({ json }) => (json.n === 0 ? 500 : 200))
  const { group, path, progress } = await millrace.subscribe(topic, {
    sink: endpoint.sink,
    errorRetryTimes: 0,
  })
  await millrace.publish(topic, numbered(3), { ...at(0), 'idempotency-key': 'a' })
  await millrace.publish(topic, numbered(2_500), at(Date.now() + 3_600_000))
  await expect.poll(progress).toMatchObject({ delivered: 2, dead: 1 })

  const contents = await millrace.api(`GET /topics/${topic}/deletion`)
  expect(contents).toMatchObject({
    messages: 3,
    delayedMessages: 2_500,
    deadLetters: 1,
    subscriptions: [{ group, running: true, lag: 0 }],
  })
  const { status, body } = await millrace.request(`DELETE /topics/${topic}`)
  expect([status, body.detail]).toEqual([
    409,
    expect.stringContaining('3 messages, 2,500 delayed messages, 1 subscription and 1 dead letter'),
  ])
  expect(await millrace.api(`DELETE /topics/${topic}?confirm=true`)).toEqual(contents)

  expect(await millrace.api(`PUT /topics/${topic}`, {})).toMatchObject({ messages: 0, delayed: false })
  expect([await statusOf(`GET ${path}`), await statusOf(`GET /groups/${group}`)]).toEqual([404, 200])
  await millrace.publish(topic, numbered(1), { 'idempotency-key': 'a' })
  await millrace.api(`DELETE /topics/${topic}?confirm=true`)
})

test.each([false, true])(
  'a topic is deleted under publishing and delivery (delayed: %s)',
  async (delayed) => {
    const topic = await millrace.topic({ queues: 4, delayed })
    const endpoint = await startEndpoint()
    await millrace.subscribe(topic, { sink: endpoint.sink })
    const produce = async (producer) => {
      for (let n = 0; ; n++) {
        const headers = {
          ...(delayed && at(0)),
          ...(producer % 2 && { 'idempotency-key': `${producer}-${n}` }),
        }
        await millrace.publish(topic, numbered(8, 8), headers)
      }
    }
    const ends = Promise.allSettled([0, 1, 2, 3].map(produce))
    await expect.poll(() => endpoint.accepted.length).toBeGreaterThan(500)
    await millrace.api(`DELETE /topics/${topic}?confirm=true`)
    for (const { reason } of await ends) expect(reason.message).toContain('404 There is no topic')
  },
)

test('in the end nothing of a deleted topic is left, and other topics are whole', async () => {
  const [kept, gone] = [await millrace.topic(), await millrace.topic({ queues: 64 })]
  await millrace.publish(kept, numbered(1))
  for (let round = 0; round < 6; round++) await millrace.publish(gone, numbered(500, 500))
  await millrace.api(`DELETE /topics/${gone}?confirm=true`)

  const tables = ['batch', 'delayed_message', 'idempotency_key', 'allowance', 'dead_letter', 'deleted_topic']
  const counts = tables.map((table) => `(SELECT count(*)::int FROM ${table})`)
  await expect
    .poll(async () => (await millrace.sql(`SELECT ARRAY[${counts}] AS rows`))[0].rows)
    .toEqual([1, 0, 0, 0, 0, 0])
  expect((await millrace.api(`GET /topics/${kept}/messages`)).items).toHaveLength(1)
})
