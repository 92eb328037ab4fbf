import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { interleave, makeMessages, percentile, printTable } from '../support/measure.js'
import { onStop } from '../support/processes.js'
import { millraceSystem, startMillrace } from '../systems/millrace.js'
import { startPeers } from '../systems/peers.js'

const GAP_MS = 5
const MESSAGES = 1000

/** From publish to delivery. The endpoint is in this process, so that one clock times both ends. */
export default async function latency({ rounds }) {
  const arrivedAt = new Map()
  const server = createServer(async (request, response) => {
    const now = performance.now()
    arrivedAt.set(JSON.parse(await text(request)).n, now)
    response.writeHead(204).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onStop(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${server.address().port}/`
  const millrace = await millraceSystem(await startMillrace(), { sink: { type: 'http', urls: [url] } })
  const { overHttp } = await startPeers(url)

  const results = await interleave([millrace, ...overHttp], rounds, async (system) => {
    arrivedAt.clear()
    const sentAt = []
    const sent = []
    const began = performance.now()
    for (const [n, message] of makeMessages(MESSAGES).entries()) {
      await sleep(began + n * GAP_MS - performance.now())
      sentAt.push(performance.now())
      sent.push(system.publish([message]))
    }
    await Promise.all(sent)
    while (arrivedAt.size < MESSAGES) await sleep(10)
    await system.settle?.()
    return sentAt.map((time, n) => arrivedAt.get(n) - time)
  })
  printTable(
    'From publish over HTTP to delivery, at 200 messages a second',
    ['System', 'fsync', 'Median, ms', '90th percentile', '99th percentile'],
    [...results].map(([{ name, fsyncs }, waits]) => [
      name,
      fsyncs ? 'yes' : 'no',
      ...[0.5, 0.9, 0.99].map((share) => percentile(waits.flat(), share).toFixed(1)),
    ]),
  )
}
