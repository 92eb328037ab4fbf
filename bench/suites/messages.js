import { setTimeout as sleep } from 'node:timers/promises'
import { ADMIN_KEY } from '../../tests/support/millrace.js'
import { interleave, makeMessages, median, printTable, spread, whole } from '../support/measure.js'
import { startMillrace } from '../systems/millrace.js'

const A_REQUEST = 10_000
const COUNT = 20 * A_REQUEST
const NEEDLE = '{"n":-1,"customer":"needle","price":9007199254740993}'
const NDJSON = { 'content-type': 'application/x-ndjson' }

/** Searches for a topic's oldest message, and exports all of it, while one producer goes on publishing. */
export default async function messages({ rounds }) {
  const millrace = await startMillrace()
  const topic = await millrace.topic({ queues: 4 })
  const elsewhere = await millrace.topic()
  const publish = (lines) => millrace.api(`POST /topics/${topic}/messages?keyPath=$.customer`, lines, NDJSON)
  await publish(NEEDLE)
  const lines = makeMessages(A_REQUEST).join('\n')
  for (let sent = 0; sent < COUNT; sent += A_REQUEST) await publish(lines)

  const search = (filter) => async () => {
    let found = 0
    for (let answer; answer?.remaining !== 0; found += answer.items.length) {
      const query = new URLSearchParams({ ...filter, ...(answer && { cursor: answer.next }) })
      answer = await millrace.api(`GET /topics/${topic}/messages?${query}`)
    }
    if (found !== 1) throw new Error(`The search found ${found} messages, not 1`)
  }
  const exportAs = (format, headerLines) => async () => {
    const response = await fetch(`${millrace.url}/api/v1/topics/${topic}/export?format=${format}`, {
      headers: { authorization: `Bearer ${ADMIN_KEY}` },
    })
    let count = -headerLines
    for await (const chunk of response.body) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
      for (let at = bytes.indexOf(10); at !== -1; at = bytes.indexOf(10, at + 1)) count++
    }
    if (count !== COUNT + 1) throw new Error(`The export has ${count} messages, not ${COUNT + 1}`)
  }
  const jobs = [
    { name: 'Search by key', run: search({ key: 'needle' }) },
    { name: 'Search by text', run: search({ text: '"needle"' }) },
    { name: 'Search by text with digits', run: search({ text: '9007199254740993' }) },
    { name: 'Search by JSONPath, for text', run: search({ path: '$.customer', value: 'needle' }) },
    { name: 'Search by JSONPath, for a number', run: search({ path: '$.price', value: '9007199254740993' }) },
    { name: 'Export as NDJSON', run: exportAs('ndjson', 0) },
    { name: 'Export as CSV', run: exportAs('csv', 1) },
  ]

  const results = await interleave(jobs, rounds, async ({ run }) => {
    const began = performance.now()
    let seconds
    const waits = []
    const producer = async () => {
      while (seconds === undefined) {
        const sent = performance.now()
        await millrace.api(`POST /topics/${elsewhere}/messages`, { n: 1 })
        waits.push(performance.now() - sent)
        await sleep(10)
      }
    }
    const timed = run().finally(() => {
      seconds = (performance.now() - began) / 1000
    })
    await Promise.all([timed, producer()])
    return { rate: COUNT / seconds, waits }
  })
  printTable(
    `Reading ${whole(COUNT)} messages of 500 bytes in 4 queues`,
    ['Job', 'Messages a second', 'Range', 'A publish meanwhile, median ms', 'Slowest ms'],
    [...results].map(([{ name }, runs]) => {
      const rates = runs.map(({ rate }) => rate)
      const waits = runs.flatMap((run) => run.waits)
      return [name, whole(median(rates)), spread(rates), median(waits).toFixed(1), whole(Math.max(...waits))]
    }),
  )
}
