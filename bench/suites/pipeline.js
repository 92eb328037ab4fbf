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

const COUNT = 30_000
const LOAD = { perRequest: 500, producers: 4 }

const RULES_AND_TRANSIT = {
  rules: [
    { rule: 'demandValue', args: ['status', 'paid'] },
    { rule: 'requireKey', args: ['customer', 'qty', 'price'] },
  ],
  // Every field is kept, so that the requests are as large as plain ones.
  transit: {
    '$.order.id': '$.n',
    '$.order.qty': '$.qty',
    '$.order.price': '$.price',
    '$.buyer': '$.customer',
    '$.status': '$.status',
    '$.note': '$.note',
  },
}
// It filters one message in seven. Those are not counted as delivered.
const SCRIPT = { script: 'total = qty * price; return status === "paid" && total > 0' }

/** Push with each kind of pipeline, beside plain push and BullMQ; then the backtest. */
export default async function pipeline({ rounds }) {
  const receiver = await startReceiver()
  const millrace = await startMillrace()
  const sink = { type: 'http', urls: [receiver.url] }
  const system = (name, settings) => millraceSystem(millrace, { sink, ...settings }, { name })
  const plain = await system('No pipeline')
  const reshaped = await system('Rules and transit', RULES_AND_TRANSIT)
  const scripted = await system('A script that filters and edits', SCRIPT)
  const bullMq = await (await startBullMq(receiver.url)).overHttp()

  const messages = makeMessages(COUNT)
  const passing = messages.filter((text) => JSON.parse(text).qty > 0).length
  const results = await interleave([plain, reshaped, scripted, bullMq], rounds, async (contender) => {
    const arriving = contender === scripted ? passing : COUNT
    const rate = await endToEnd(contender, { expect: () => receiver.expect(arriving) }, messages, LOAD)
    return (rate * arriving) / COUNT
  })
  const against = (rates, other) => times(median(rates) / median(results.get(other)))
  printTable(
    `Push through a pipeline, 500 messages a request (${whole(COUNT)} messages)`,
    ['System', 'Delivered a second', 'Range', 'Against no pipeline', 'Against BullMQ'],
    [...results].map(([{ name }, rates]) => [
      name,
      whole(median(rates)),
      spread(rates),
      against(rates, plain),
      against(rates, bullMq),
    ]),
  )

  const route = `POST /topics/${plain.subscription.topic}/pipeline/backtest`
  const change = { before: SCRIPT, after: { ...RULES_AND_TRANSIT, ...SCRIPT } }
  const waits = []
  for (let round = 0; round <= rounds; round++) {
    const began = performance.now()
    const report = await millrace.api(route, change)
    waits.push(performance.now() - began)
    if (report.messages !== 10_000 || report.errors > 0)
      throw new Error('The backtest did not compare 10,000 messages')
  }
  const [first, ...later] = waits
  printTable(
    'Backtest of 10,000 messages: a script, against rules, a script and transit',
    ['First, with threads to start (ms)', 'Later (ms)', 'Range'],
    [[whole(first), whole(median(later)), spread(later)]],
  )
}
