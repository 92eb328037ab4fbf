import { openDatabase } from '../support/database.js'
import { makeMessages, printTable, publishAll, whole } from '../support/measure.js'
import { startReceiver } from '../support/receiver.js'
import { cpuSeconds } from '../support/usage.js'
import { millraceSystem, startMillrace } from '../systems/millrace.js'

const LOADS = [
  { title: 'Publishing alone, 500 a request', count: 200_000, subscriptions: 0 },
  {
    title: 'Publishing alone, 10 kB, 100 a request',
    count: 20_000,
    subscriptions: 0,
    bytes: 10_000,
    perRequest: 100,
  },
  { title: 'With push, 500 a request', count: 100_000, subscriptions: 1 },
  { title: 'With push, one a request', count: 20_000, subscriptions: 1, perRequest: 1, producers: 64 },
  { title: 'With push to 100 subscriptions, 500 a request', count: 2_000, subscriptions: 100 },
]

/** What a message costs PostgreSQL, which is the one part that does not scale out. */
export default async function postgres() {
  const receiver = await startReceiver()
  const millrace = await startMillrace()
  const database = await openDatabase(millrace)
  const used = async () => ({
    at: performance.now(),
    cpu: database.pids().reduce((sum, pid) => sum + cpuSeconds(pid), 0),
    wal: Number((await database.ask(`SELECT pg_current_wal_lsn() - '0/0' AS bytes`)).bytes),
  })
  const rows = []
  for (const { title, count, subscriptions, bytes, perRequest = 500, producers = 4 } of LOADS) {
    const settings = (number) => ({
      sink: { type: 'http', urls: [`${receiver.url}?${number}`] },
      concurrency: subscriptions > 1 ? 4 : 64,
    })
    const system = await millraceSystem(millrace, settings(0))
    const { group, topic } = system.subscription
    if (subscriptions === 0) await millrace.api(`DELETE /groups/${group}?confirm=true`)
    for (let more = 1; more < subscriptions; more++) await millrace.subscribe(topic, settings(more))
    const messages = makeMessages(count, 1000, bytes)
    const { arrived } = subscriptions > 0 ? await receiver.expect(count * subscriptions) : {}

    const before = await used()
    await Promise.all([publishAll(system, messages, { perRequest, producers }), arrived])
    const after = await used()
    const each = (figure) => (after[figure] - before[figure]) / count
    rows.push([title, whole(1000 / each('at')), (each('cpu') * 1e6).toFixed(1), whole(each('wal'))])
  }
  printTable(
    "PostgreSQL's part, for each message published",
    ['Load', 'Published a second', 'CPU, µs', 'Write-ahead log, bytes'],
    rows,
  )
}
