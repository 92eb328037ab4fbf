import { interleave, makeMessages, median, printTable, spread, whole } from '../support/measure.js'
import { startMillrace } from '../systems/millrace.js'

const TOPICS = 20
const GROUPS = 50
const A_TOPIC = 10_000
const NEEDLE = '2049-3630'
const NDJSON = { 'content-type': 'application/x-ndjson' }

/** What the operator's pages cost with 1,000 subscriptions, all of them behind. */
export default async function trace({ rounds }) {
  const millrace = await startMillrace()
  const lines = makeMessages(A_TOPIC).join('\n')
  let topic
  let receipt
  for (let made = 0; made < TOPICS; made++) {
    topic = await millrace.topic({ queues: 4 })
    const subscribe = (_, n) =>
      millrace.subscribe(topic, { sink: { type: 'pull' } }, { group: `g${n}`, start: false })
    await Promise.all(Array.from({ length: GROUPS }, subscribe))
    receipt = await millrace.api(`POST /topics/${topic}/messages?keyPath=$.customer`, lines, NDJSON)
  }
  const { id } = await millrace.api(`POST /topics/${topic}/messages`, { issn: NEEDLE })

  async function search() {
    let found = 0
    for (let step; step?.next !== null; found += step.items.length)
      step = await millrace.api(`GET /trace/messages?text=${NEEDLE}${step ? `&cursor=${step.next}` : ''}`)
    if (found !== 1) throw new Error(`The search found ${found} messages, not 1`)
  }
  const jobs = [
    ['The Overview', () => millrace.api('GET /overview')],
    ['/metrics', () => millrace.api('GET /../../metrics')],
    [`Search ${whole(TOPICS * A_TOPIC)} messages for an ISSN`, search],
    [`Trace a message to ${GROUPS} subscriptions`, () => millrace.api(`GET /messages/${id}/trace`)],
    [
      `Follow ${whole(A_TOPIC)} messages to ${GROUPS} subscriptions`,
      () => millrace.api(`POST /topics/${topic}/reach`, { ranges: receipt.ranges }),
    ],
  ]
  const results = await interleave(jobs, rounds, async ([, run]) => {
    const began = performance.now()
    await run()
    return performance.now() - began
  })
  printTable(
    `With ${whole(TOPICS * GROUPS)} subscriptions on ${TOPICS} topics of 4 queues`,
    ['Request', 'Median ms', 'Range'],
    [...results].map(([[name], runs]) => [name, whole(median(runs)), spread(runs)]),
  )
}
