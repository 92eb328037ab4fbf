import { randomBytes } from 'node:crypto'

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

/** JSON texts of exactly 500 bytes, with random filling so that nothing gains from compression. */
export function makeMessages(count, keys = 1000) {
  return Array.from({ length: count }, (_, n) => {
    const opening = `{"n":${n},"customer":"c${n % keys}","qty":${n % 7},"price":12.50,"status":"paid","note":"`
    return `${opening}${randomBytes(375)
      .toString('base64url')
      .slice(0, 498 - opening.length)}"}`
  })
}

/** Publishes `messages` from several producers, and returns how many a second reached the receiver. */
export async function endToEnd(system, receiver, messages, { perRequest, producers }) {
  const { arrived } = await receiver.expect(messages.length)
  let next = 0
  const produce = async () => {
    while (next < messages.length) {
      next += perRequest
      await system.publish(messages.slice(next - perRequest, next))
    }
  }
  const began = performance.now()
  await Promise.all([arrived, ...Array.from({ length: producers }, produce)])
  const seconds = (performance.now() - began) / 1000
  await system.settle?.()
  return messages.length / seconds
}

/** Runs each contender once to warm up, then `rounds` times in rotating order. Returns each one's results. */
export async function interleave(contenders, rounds, run) {
  const results = new Map(contenders.map((contender) => [contender, []]))
  for (let round = 0; round <= rounds; round++) {
    for (let place = 0; place < contenders.length; place++) {
      const contender = contenders[(round + place) % contenders.length]
      const result = await run(contender)
      if (round > 0) results.get(contender).push(result)
    }
  }
  return results
}

export const whole = (value) => Math.round(value).toLocaleString('en')
export const spread = (values) => `${whole(Math.min(...values))}–${whole(Math.max(...values))}`
export const times = (ratio) => `${ratio.toFixed(2)}×`

/** Prints Markdown, ready for docs/benchmarks.md. */
export function printTable(title, header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`)
  console.log(`\n${title}\n\n${lines.join('\n')}`)
}
