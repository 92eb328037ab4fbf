import { openDatabase } from '../support/database.js'
import { endToEnd, makeMessages, printTable, whole } from '../support/measure.js'
import { startReceiver } from '../support/receiver.js'
import { residentMiB } from '../support/usage.js'
import { millraceSystem, startMillrace } from '../systems/millrace.js'

const ROUND_MINUTES = 4
const RETENTION_MINUTES = 1

/** Full load, with retention on, for four minutes a round. */
export default async function soak({ rounds }) {
  const receiver = await startReceiver()
  const millrace = await startMillrace()
  const system = await millraceSystem(
    millrace,
    { sink: { type: 'http', urls: [receiver.url] } },
    { keyPath: '$.customer' },
  )
  await millrace.api(`PUT /topics/${system.subscription.topic}`, { retentionHours: RETENTION_MINUTES / 60 })
  const database = await openDatabase(millrace)

  const messages = makeMessages(40_000)
  const rows = []
  let sent = 0
  const began = performance.now()
  for (let minute = ROUND_MINUTES / 2; minute <= rounds * ROUND_MINUTES; minute += ROUND_MINUTES / 2) {
    for (; performance.now() - began < minute * 60_000; sent += messages.length)
      await endToEnd(system, receiver, messages, { perRequest: 500, producers: 4 })
    const { log, all } = await database.ask(
      `SELECT pg_total_relation_size('batch') AS log, pg_database_size(current_database()) AS all`,
    )
    const memory = [millrace.process.pid, millrace.workerPid].map(residentMiB)
    rows.push([minute, sent, ...memory, log / 2 ** 20, (all - log) / 2 ** 20].map(whole))
  }
  printTable(
    'Full load, with a retention of one minute',
    ['Minute', 'Delivered so far', 'Server, MiB', 'Worker, MiB', 'The log, MiB', 'Other tables, MiB'],
    rows,
  )
}
