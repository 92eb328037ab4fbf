import { expect, test } from 'vitest'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'

const millrace = useMillrace()
const read = (topic) => millrace.api(`GET /topics/${topic}`)
const age = (topic, days) =>
  millrace.sql(
    'UPDATE batch SET time = time - make_interval(days => $2) FROM topic t WHERE t.id = topic_id AND name = $1',
    [topic, days],
  )

/** A topic whose messages 0 to 9 came one at a time, `days` ago. */
async function oldTopic(days, settings) {
  const topic = await millrace.topic(settings)
  for (const message of numbered(10, 2)) await millrace.publish(topic, [message])
  await age(topic, days)
  return topic
}

test('a PUT that leaves retention out keeps it', async () => {
  const topic = await millrace.topic()
  const put = async (settings) => (await millrace.api(`PUT /topics/${topic}`, settings)).retentionHours
  const bodies = [{}, { retentionHours: 1_000 }, {}, { retentionHours: null }, { description: 'x' }]
  const kept = []
  for (const body of bodies) kept.push(await put(body))
  expect(kept).toEqual([168, 1_000, 1_000, null, null])
  await expect(put({ retentionHours: 0 })).rejects.toThrow('retentionHours')
})

test('retention removes what is old and finished, and nothing else', async () => {
  const { sink } = await startEndpoint()
  let isFixed = false
  const picky = await startEndpoint(({ json }) => (json.n === 4 && !isFixed ? 500 : 200))
  const [unread, forEver, young, stopped, stuck, finished] = await Promise.all([
    oldTopic(8),
    oldTopic(800, { retentionHours: null }),
    oldTopic(6),
    oldTopic(8),
    oldTopic(0),
    oldTopic(8, { queues: 2 }),
  ])
  const idle = await millrace.subscribe(stopped, { sink }, { start: false })
  const retrying = await millrace.subscribe(stuck, { sink: picky.sink, errorRetryTimes: -1 })
  for (const topic of [forEver, young, stopped, stuck]) {
    const { progress } = await millrace.subscribe(topic, { sink })
    await expect.poll(progress).toMatchObject({ delivered: 10 })
  }
  // Only now, or retention could run between this topic's two subscriptions.
  await age(stuck, 8)
  await millrace.publish(finished, numbered(3, 2, 10))
  await millrace.subscribe(finished, { sink, startAt: 'latest' }, { start: false })

  // The run that trims the last topic has seen all the others.
  await expect.poll(() => read(finished)).toMatchObject({ messages: 3, heldBy: [] })
  await expect.poll(() => read(stuck)).toMatchObject({ messages: 6, queueStates: [{ firstOffset: 4 }] })
  const spared = await Promise.all([unread, forEver, young, stopped].map(read))
  expect(spared.map(({ messages, heldBy }) => [messages, heldBy])).toEqual([
    [10, []],
    [10, []],
    [10, []],
    [10, [{ group: idle.group, running: false, messages: 10, bytes: spared[3].bytes }]],
  ])
  expect((await read(stuck)).heldBy).toMatchObject([{ group: retrying.group, running: true, messages: 6 }])

  isFixed = true
  await expect.poll(() => read(stuck)).toMatchObject({ messages: 0, bytes: 0, heldBy: [] })
  expect(picky.numbers.toSorted()).toEqual(numbered(10).map(({ n }) => n))
  expect((await millrace.publish(stuck, numbered(1))).ranges[0].firstOffset).toBe(10)

  const late = await startEndpoint()
  const { progress } = await millrace.subscribe(finished, { sink: late.sink, startAt: 'earliest' })
  await expect.poll(progress).toMatchObject({ total: 3, delivered: 3 })
  expect(late.numbers.toSorted()).toEqual([10, 11, 12])
})
