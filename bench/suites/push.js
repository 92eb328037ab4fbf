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
import { startGraphileWorker } from '../systems/graphile-worker.js'
import { millraceSystem, startMillrace } from '../systems/millrace.js'
import { startNats } from '../systems/nats.js'

const LOADS = [
  { title: '500 messages a request, from 4 producers', count: 40_000, perRequest: 500, producers: 4 },
  {
    title: 'One message a request, from 64 producers',
    count: 15_000,
    perRequest: 1,
    producers: 64,
    alsoDirect: true,
  },
]

/** From the first publish to the last signed POST, beside each peer. */
export default async function push({ rounds }) {
  const receiver = await startReceiver()
  const millrace = await millraceSystem(await startMillrace(), {
    sink: { type: 'http', urls: [receiver.url] },
  })
  const peers = [
    await startBullMq(receiver.url),
    await startGraphileWorker(receiver.url),
    await startNats(receiver.url),
  ]
  if (peers.includes(undefined)) console.log('nats-server is not installed, so NATS JetStream is left out.')
  const direct = peers.filter(Boolean)
  const overHttp = await Promise.all(direct.map((peer) => peer.overHttp()))

  for (const load of LOADS) {
    const messages = makeMessages(load.count)
    const results = await interleave(
      [millrace, ...overHttp, ...(load.alsoDirect ? direct : [])],
      rounds,
      (system) =>
        endToEnd(
          system,
          receiver,
          messages.slice(0, (system.maxRequests ?? Infinity) * load.perRequest),
          load,
        ),
    )
    const ours = median(results.get(millrace))
    printTable(
      `${load.title} (${whole(load.count)} messages)`,
      ['System', 'Published', 'fsync', 'Delivered a second', 'Range', "Millrace's lead"],
      [...results].map(([system, rates]) => [
        system.name,
        direct.includes(system) ? 'by its own client' : 'over HTTP',
        system.fsyncs ? 'yes' : 'no',
        whole(median(rates)),
        spread(rates),
        system === millrace ? '' : times(ours / median(rates)),
      ]),
    )
  }
}
