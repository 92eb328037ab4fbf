import { startBatchReceiver } from '../support/batch-receiver.js'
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
import { startReceiver } from '../support/receiver.js'
import { startBullMq } from '../systems/bullmq.js'
import { millraceSystem, startMillrace } from '../systems/millrace.js'

const COUNT = 40_000
const LOAD = { perRequest: 500, producers: 4 }

/** From the first publish to the last message's arrival. BullMQ posts each message by itself. */
export default async function batchedPush({ rounds }) {
  const [single, batches, millrace] = [
    await startReceiver(),
    await startBatchReceiver(),
    await startMillrace(),
  ]
  const batched = (name, batchSize, keyPath) =>
    millraceSystem(
      millrace,
      { sink: { type: 'http', urls: [batches.url], style: 'batch', batchSize } },
      { name, keyPath },
    )
  const bullMq = await startBullMq(single.url)
  const systems = [
    await batched('Millrace, batches of 100 (the default)'),
    await batched('The same, in order over 1,000 keys', undefined, '$.customer'),
    await batched('Millrace, batches of 500', 500),
    bullMq,
  ]

  const messages = makeMessages(COUNT)
  const results = await interleave(systems, rounds, (system) =>
    endToEnd(system, system === bullMq ? single : batches, messages, LOAD),
  )
  printTable(
    `Batched push (${whole(COUNT)} messages, published 500 a request)`,
    ['System', 'Delivered a second', 'Range', "Of BullMQ's rate"],
    [...results].map(([{ name }, rates]) => [
      name,
      whole(median(rates)),
      spread(rates),
      times(median(rates) / median(results.get(bullMq))),
    ]),
  )
}
