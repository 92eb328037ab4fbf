import { once } from 'node:events'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  endToEnd,
  interleave,
  makeMessages,
  median,
  percent,
  printTable,
  spread,
  whole,
} from '../support/measure.js'
import { onStop } from '../support/processes.js'
import { startReceiver } from '../support/receiver.js'
import { millraceSystem, startMillrace } from '../systems/millrace.js'

const BULK = { perRequest: 500, producers: 4 }

/** Millrace against itself: what order costs, and how well a rate limit holds. */
export default async function delivery({ rounds }) {
  const millrace = await startMillrace()
  await ordering(millrace, rounds)
  await rateLimit(millrace)
}

async function ordering(millrace, rounds) {
  const receiver = await startReceiver()
  const system = (name, keyPath) =>
    millraceSystem(millrace, { sink: { type: 'http', urls: [receiver.url] } }, { name, keyPath })
  const unordered = await system('No keys')
  const keyed = await system('In order over 1,000 keys', '$.customer')
  const stuck = await system('The same, beside a stuck key with 100,000 behind it', '$.customer')
  const behind = makeMessages(100_000).map((text) =>
    text.replace(/"customer":"\w+"/, `"customer":"${receiver.failingKey}"`),
  )
  for (let at = 0; at < behind.length; at += 5000) await stuck.publish(behind.slice(at, at + 5000))

  const messages = makeMessages(40_000)
  const results = await interleave([unordered, keyed, stuck], rounds, (each) =>
    endToEnd(each, receiver, messages, BULK),
  )
  await millrace.api(`POST ${stuck.subscription.path}/stop`)
  printTable(
    'Order (40,000 messages, 500 a request)',
    ['', 'Delivered a second', 'Range', 'Of the rate with no keys'],
    [...results].map(([{ name }, rates]) => [
      name,
      whole(median(rates)),
      spread(rates),
      percent(median(rates) / median(results.get(unordered))),
    ]),
  )
}

/** An endpoint in this process, so that one clock times both ends. */
async function arrivals() {
  const times = []
  const server = createServer((request, response) => {
    times[request.headers['millrace-offset']] = performance.now()
    request.resume()
    response.writeHead(204).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onStop(() => server.close().closeAllConnections())
  return { times, sink: { type: 'http', urls: [`http://127.0.0.1:${server.address().port}/`] } }
}

async function rateLimit(millrace) {
  const rows = []
  for (const maxTps of [20, 500, 5000]) {
    const { times, sink } = await arrivals()
    const system = await millraceSystem(millrace, { sink, maxTps })
    await system.publish(makeMessages(maxTps * 4))
    while (times.length < maxTps * 4) await sleep(50)
    // The first second holds the making of connections.
    const rate = (maxTps * 3 - 1) / ((times.at(-1) - times[maxTps]) / 1000)
    rows.push([whole(maxTps), rate.toFixed(1), percent(rate / maxTps - 1)])
  }
  printTable('Rate limit', ['`maxTps`', 'Arrived a second', 'Off by'], rows)
}
