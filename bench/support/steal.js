import { existsSync, readFileSync } from 'node:fs'

const STAT = '/proc/stat'
const ticks = () => readFileSync(STAT, 'utf8').split(/\s+/, 9).slice(1).map(Number)

/** On a virtual machine, other tenants can halve a result. Gives the share of CPU time lost to them, on Linux. */
export function watchSteal() {
  if (!existsSync(STAT)) return () => undefined
  const before = ticks()
  return () => {
    const spent = ticks().map((count, kind) => count - before[kind])
    return spent.at(-1) / spent.reduce((sum, count) => sum + count)
  }
}
