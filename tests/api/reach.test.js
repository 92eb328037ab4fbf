import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'

const millrace = useMillrace()
const KBART = 'Weirside_Global_RiverStudies_2026-11-02.txt'
const reach = async (topic, ranges) => (await millrace.api(`POST /topics/${topic}/reach`, { ranges })).items

test('counts each outcome of some messages for each subscription, without a row for each message', async () => {
  const topic = await millrace.topic({ queues: 2 })
  const endpoint = await startEndpoint(({ json }) => (json.n === 5_000 ? 400 : 200))
  const rules = [{ rule: 'demandKey', args: ['wanted'] }]
  const picky = await millrace.subscribe(
    topic,
    { sink: endpoint.sink, rules, errorRetryTimes: 0 },
    { group: 'a' },
  )
  await millrace.subscribe(topic, { sink: endpoint.sink }, { group: 'b', start: false })
  const publish = (from, count) =>
    millrace.publish(
      topic,
      numbered(count, 7, from).map((each) => ({ ...each, ...(each.n % 100 === 0 && { wanted: true }) })),
    )
  await publish(0, 3_333)
  const { ranges } = await publish(3_333, 10_000)
  await publish(13_333, 500)
  await millrace.subscribe(topic, { sink: endpoint.sink, startAt: 'latest' }, { group: 'c' })
  await expect.poll(async () => (await picky.progress()).lag).toBe(0)

  const [cause] = Object.keys((await picky.progress()).filteredBy)
  expect(await reach(topic, [...ranges, ...ranges])).toMatchObject([
    {
      group: 'a',
      total: 10_000,
      delivered: 99,
      dead: 1,
      filtered: 9_900,
      filteredBy: { [cause]: 9_900 },
      waiting: 0,
    },
    { group: 'b', total: 10_000, delivered: 0, waiting: 10_000, state: 'stopped' },
    { group: 'c', total: 10_000, delivered: 0, beforeStart: 10_000 },
  ])
  expect((await millrace.sql('SELECT FROM mark')).length).toBeLessThanOrEqual(5)
})

test('does not take a new topic for the one of that name which got the messages', async () => {
  const body = { ranges: [{ queue: 0, firstOffset: 0, count: 1 }], publishedAt: '2020-01-01T00:00:00Z' }
  const answer = await millrace.request(`POST /topics/${await millrace.topic()}/reach`, body)
  expect([answer.status, answer.body.detail]).toEqual([404, expect.stringContaining('is gone')])
})

test('an upload knows where its own rows are', async () => {
  const file = readFileSync(new URL(`../samples/${KBART}`, import.meta.url))
  const places = []
  for (const name of ['One', 'Two']) {
    const { id } = (await millrace.upload(KBART, file, { package: name, force: 'true' })).body
    await expect.poll(async () => (await millrace.api(`GET /kbart/uploads/${id}`)).status).toBe('published')
    const { topic, rows } = await millrace.api(`GET /kbart/uploads/${id}`)
    const [place] = (await millrace.api(`GET /kbart/uploads/${id}/ranges`)).items
    expect(place).toMatchObject({ topic, ranges: [{ count: rows.published }] })
    places.push(place.ranges[0])
  }
  expect(places[1].firstOffset).toBe(places[0].count)
})

test('throughput is added up for the hour and for the week', async () => {
  const published = async (minutes) =>
    (await millrace.api(`GET /overview/chart?minutes=${minutes}`)).points.some((point) => point.published > 0)
  const topic = await millrace.topic()
  await expect.poll(async () => (await millrace.publish(topic, numbered(1))) && published(60)).toBe(true)
  await millrace.sql(
    `INSERT INTO traffic SELECT 300, date_trunc('hour', now()) - n * interval '5 minutes', 300, 600, 300, 30, n
     FROM generate_series(13, 2000) n`,
  )
  const { points } = await millrace.api('GET /overview/chart?minutes=10080')
  expect(points.length).toBeLessThanOrEqual(181)
  expect(points[0]).toMatchObject({ published: 2, delivered: 1, failures: 0.1, lag: 2000 })
})
