import { setTimeout as sleep } from 'node:timers/promises'
import { ADMIN_KEY } from '../../tests/support/millrace.js'
import { openDatabase } from '../support/database.js'
import {
  endToEnd,
  interleave,
  makeMessages,
  median,
  percent,
  percentile,
  printTable,
  publishAll,
  whole,
} from '../support/measure.js'
import { startReceiver } from '../support/receiver.js'
import { cpuSeconds, residentMiB } from '../support/usage.js'
import { millraceSystem, startMillrace } from '../systems/millrace.js'

const TOPICS = 1_000
const STORED = 10_000_000
const BULK = { perRequest: 500, producers: 4 }
// Long enough for the readers to end and the collector to give memory back.
const REST_MS = 70_000
const IDLE_MS = 20_000

/** A Millrace with 10,000,000 messages and 1,000 topics and running subscriptions, beside an empty one. */
export default async function growth({ rounds }) {
  const receiver = await startReceiver()
  const settings = { sink: { type: 'http', urls: [receiver.url] } }
  const grown = await startMillrace()
  const backlog = await grow(grown, settings)
  const database = await openDatabase(grown)
  // Or autovacuum would be catching up while idle use is measured.
  await database.ask('VACUUM ANALYZE')
  await sleep(REST_MS)
  await idle(grown, database)

  const systems = [
    await millraceSystem(await startMillrace(), settings, { name: 'Empty' }),
    await millraceSystem(grown, settings, { name: 'Grown' }),
  ]
  const messages = makeMessages(40_000)
  const results = await interleave(systems, rounds, async (system) => {
    const rates = []
    rates.push(await endToEnd(system, receiver, messages, BULK, (accepted) => rates.push(accepted)))
    return rates
  })
  const rate = (system, figure) => median(results.get(system).map((rates) => rates[figure]))
  printTable(
    'Rates, 500 messages a request',
    ['A second', 'Empty', 'Grown', 'Kept'],
    ['Accepted', 'Delivered'].map((name, figure) => {
      const [before, after] = systems.map((system) => rate(system, figure))
      return [name, whole(before), whole(after), percent(after / before)]
    }),
  )
  await consoleTimes(grown, backlog, () => endToEnd(systems[1], receiver, messages, BULK))
}

/** All but one subscription are caught up. That one has the whole backlog, and takes a message a second. */
async function grow(millrace, settings) {
  const few = makeMessages(10)
  for (let left = TOPICS - 1; left > 0; left--) await (await millraceSystem(millrace, settings)).publish(few)
  const backlog = await millraceSystem(millrace, { ...settings, maxTps: 1 })
  const messages = makeMessages(100_000)
  const rows = []
  for (let stored = messages.length; stored <= STORED; stored += messages.length) {
    await publishAll(backlog, messages, BULK)
    if ([1e6, 5e6, STORED].includes(stored))
      rows.push([whole(stored), ...[millrace.process.pid, millrace.workerPid].map(residentMiB).map(whole)])
  }
  printTable('Memory while a backlog grows', ['Backlog', 'Server, MiB', 'Worker, MiB'], rows)
  await millrace.api(`POST ${backlog.subscription.path}/stop`)
  return backlog.subscription
}

async function idle(millrace, database) {
  const parts = {
    Server: () => [millrace.process.pid],
    Worker: () => [millrace.workerPid],
    'PostgreSQL and Redis': () => [...database.pids(), millrace.privateServer('redis').pid],
  }
  const used = () => Object.values(parts).map((pids) => pids().reduce((sum, pid) => sum + cpuSeconds(pid), 0))
  const before = used()
  await sleep(IDLE_MS)
  const after = used()
  printTable(
    'Idle',
    ['', 'Of a core', 'MiB resident'],
    Object.entries(parts).map(([name, pids], place) => [
      name,
      percent((after[place] - before[place]) / (IDLE_MS / 1000)),
      pids().length === 1 ? whole(residentMiB(pids()[0])) : '',
    ]),
  )
}

async function consoleTimes(millrace, { topic, path }, flood) {
  const addresses = [
    '/',
    '/topics',
    ...[
      '/overview',
      '/overview/chart',
      '/topics',
      '/groups',
      '/subscriptions?sort=lag',
      '/dead-letters',
      '/alerts',
      '/workers',
      '/search?text=99',
      `/topics/${topic}`,
      `/topics/${topic}/messages`,
      `${path}/progress`,
    ].map((route) => `/api/v1${route}`),
  ]
  async function time() {
    const waits = addresses.map(() => [])
    for (let round = 0; round < 40; round++) {
      for (const [place, address] of addresses.entries()) {
        const began = performance.now()
        const answer = await fetch(millrace.url + address, {
          headers: { authorization: `Bearer ${ADMIN_KEY}` },
        })
        await answer.arrayBuffer()
        if (!answer.ok) throw new Error(`${address}: ${answer.status}`)
        waits[place].push(performance.now() - began)
      }
    }
    return waits.map((own) => whole(percentile(own, 0.95)))
  }
  const calm = await time()
  let flooded
  const timing = time().then((waits) => {
    flooded = waits
  })
  while (!flooded) await Promise.all([flood(), Promise.race([timing, sleep(0)])])
  printTable(
    'Console requests, ms at the 95th percentile of 40',
    ['Request', 'Calm', 'During a flood'],
    addresses.map((address, place) => [`\`${address}\``, calm[place], flooded[place]]),
  )
}
