// Usage: npm run bench [-- SUITE... --rounds N]. Each file in suites/ is one suite.
import { readdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { stopEverything } from './support/processes.js'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' } },
})
const known = readdirSync(path.join(import.meta.dirname, 'suites')).map((file) => path.parse(file).name)
const unknown = positionals.find((name) => !known.includes(name))
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${known.join(', ')}`)
  process.exit(1)
}

for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => stopEverything().then(() => process.exit(1)))
process.on('uncaughtException', (error) => {
  console.error(error.stack)
  void stopEverything().then(() => process.exit(1))
})
console.log(
  `Node ${process.version}, ${availableParallelism()} ${process.arch} cores, medians of ${values.rounds} interleaved rounds`,
)
for (const name of positionals.length > 0 ? positionals : known) {
  const { default: suite } = await import(`./suites/${name}.js`)
  try {
    await suite({ rounds: Number(values.rounds) })
  } finally {
    await stopEverything()
  }
}
process.exit()
