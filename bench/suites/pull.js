import { once } from 'node:events'
import { Worker } from 'bullmq'
import { Consumer, Producer } from '../../dist/sdk/index.js'
import { ADMIN_KEY } from '../../tests/support/millrace.js'
import {
  endToEnd,
  interleave,
  makeMessages,
  median,
  printTable,
  spread,
  times,
  whole,
} from '../support/measure.js'
import { inOwnProcess } from '../support/processes.js'
import { producer as bullMqProducer } from '../systems/bullmq.js'
import { startDurableRedis } from '../systems/durable-redis.js'
import { startMillrace } from '../systems/millrace.js'

const LOAD = { perRequest: 500, producers: 8 }
const HANDLERS = 64

/** From the first publish to the last handler call. Each side has its own client, and a consumer process that parses each message. */
export default async function pull({ rounds }) {
  const millrace = await startMillrace()
  const bullMq = await bullMqSystem()
  const systems = [
    await sdkSystem(millrace, 'Millrace SDK, no keys', () => undefined),
    await sdkSystem(millrace, 'Millrace SDK, in order over 1,000 keys', (text) => /"(c\d+)"/.exec(text)[1]),
    bullMq,
  ]
  const messages = makeMessages(100_000)
  const results = await interleave(systems, rounds, (system) =>
    endToEnd(system, counterIn(system.child), messages.slice(0, system.count), LOAD),
  )
  const theirs = median(results.get(bullMq))
  printTable(
    'Published and consumed, 500 messages at a time from 8 producers, with fsync',
    ['System', 'Messages', 'Consumed a second', 'Range', 'Against BullMQ'],
    [...results].map(([system, rates]) => [
      system.name,
      whole(system.count),
      whole(median(rates)),
      spread(rates),
      system === bullMq ? '' : times(median(rates) / theirs),
    ]),
  )
}

async function sdkSystem(millrace, name, keyOf) {
  const topic = await millrace.topic()
  const { group, progress } = await millrace.subscribe(topic, { sink: { type: 'pull' } })
  const connection = { url: millrace.url, key: ADMIN_KEY }
  const { child } = await inOwnProcess(import.meta.url, 'consumeMillrace', { ...connection, group, topic })
  const producer = new Producer(connection)
  const send = (text) => producer.send(topic, text, { key: keyOf(text), contentType: 'application/json' })
  return {
    name,
    child,
    count: 100_000,
    publish: (messages) => Promise.all(messages.map(send)),
    async settle() {
      while ((await progress()).lag > 0);
    },
  }
}

async function bullMqSystem() {
  const connection = await startDurableRedis()
  const { child } = await inOwnProcess(import.meta.url, 'consumeBullMq', connection)
  return { name: 'BullMQ, a job for each message', child, count: 20_000, publish: bullMqProducer(connection) }
}

const counterIn = (child) => ({
  async expect(count) {
    child.send(count)
    await once(child, 'message')
    return { arrived: once(child, 'message') }
  },
})

/** In a consumer's process. Only distinct messages count. */
function countMessages() {
  let missing = new Set()
  process.on('message', (count) => {
    missing = new Set(Array(count).keys())
    process.send('ready')
  })
  return ({ n }) => missing.delete(n) && missing.size === 0 && process.send('arrived')
}

export function consumeMillrace(options) {
  const count = countMessages()
  void new Consumer({ ...options, concurrency: HANDLERS }).run((message) => count(message.json()))
}

export async function consumeBullMq(connection) {
  const count = countMessages()
  const handle = async ({ data }) => void count(JSON.parse(data))
  await new Worker('bench', handle, { connection, concurrency: HANDLERS }).waitUntilReady()
}
