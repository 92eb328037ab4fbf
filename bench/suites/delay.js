import { setTimeout as sleep } from 'node:timers/promises'
import { interleave, makeMessages, median, printTable, whole } from '../support/measure.js'
import { residentMiB } from '../support/usage.js'
import { startMillrace } from '../systems/millrace.js'

const PENDING = Number(process.env.BENCH_PENDING ?? 1_000_000)
const PER_REQUEST = 10_000
const DAY_MS = 86_400_000
const LEAD_MS = 1_000
const LOADS = [
  { name: '5,000 a second, spread evenly for 2 s', moments: 100, gapMs: 20, each: 100 },
  { name: '5,000 at one instant', moments: 1, gapMs: 0, each: 5_000 },
]

/** How late delayed messages are, on a topic that has a million more pending. */
export default async function delay({ rounds }) {
  const millrace = await startMillrace()
  const topic = await millrace.topic({ delayed: true })
  const messages = makeMessages(PER_REQUEST)
  const schedule = (lines, dueAt) =>
    millrace.api(`POST /topics/${topic}/messages`, lines, {
      'content-type': 'application/x-ndjson',
      'millrace-deliver-at': new Date(dueAt).toISOString(),
    })

  const memory = () => [millrace.process.pid, millrace.workerPid].map(residentMiB).map(whole)
  const lines = messages.join('\n')
  const scheduleForLater = () => schedule(lines, Date.now() + DAY_MS * (1 + Math.random()))
  const began = performance.now()
  const footprints = []
  for (let pending = PER_REQUEST; pending <= PENDING; pending += PER_REQUEST) {
    await scheduleForLater()
    if (pending === PENDING / 10 || pending === PENDING) footprints.push([whole(pending), ...memory()])
  }
  const perSecond = PENDING / ((performance.now() - began) / 1000)
  printTable(
    `Scheduling ${whole(PENDING)} messages of 500 bytes, at ${whole(perSecond)} a second`,
    ['Pending', 'Server, MiB resident', 'Worker, MiB resident'],
    footprints,
  )

  const appended = async () => (await millrace.api(`GET /topics/${topic}`)).messages
  /** For each moment, the time from when its messages were due until the API counted the last of them. */
  async function lateness({ moments, gapMs, each }) {
    const before = await appended()
    const first = Date.now() + LEAD_MS
    const due = messages.slice(0, each).join('\n')
    await Promise.all(Array.from({ length: moments }, (_, moment) => schedule(due, first + moment * gapMs)))
    await sleep(Math.max(0, first - Date.now()))
    const late = []
    while (late.length < moments) {
      const complete = Math.floor(((await appended()) - before) / each)
      while (late.length < complete) late.push(Date.now() - (first + late.length * gapMs))
      await sleep(10)
    }
    return late
  }

  const results = await interleave(LOADS, rounds, lateness)
  printTable(
    `From due to committed and visible, with ${whole(PENDING)} more pending`,
    ['Due', 'Median, ms', 'Worst, ms'],
    [...results].map(([{ name }, late]) => [
      name,
      whole(median(late.flat())),
      whole(Math.max(...late.flat())),
    ]),
  )
}
