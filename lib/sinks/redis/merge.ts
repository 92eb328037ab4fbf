import type { RedisCommand } from './commands'

const MOST_VALUES = 20_000

/**
 * Joins neighbours that one command does alike: plain SETs into an MSET, and pushes to one list.
 * The client's cost is by the command. `placeOf` says which command each given one became.
 */
export function merge(commands: RedisCommand[]): { merged: RedisCommand[]; placeOf: number[] } {
  const merged: RedisCommand[] = []
  const placeOf = commands.map((command) => {
    const last = merged.at(-1)
    if (!last || last.length > MOST_VALUES || !joinTo(last, command)) merged.push([...command])
    return merged.length - 1
  })
  return { merged, placeOf }
}

function joinTo(last: RedisCommand, [name, key, value, option]: RedisCommand): boolean {
  if (value === undefined || option !== undefined) return false
  if (name === 'set' && (last[0] === 'mset' || (last[0] === 'set' && last.length === 3))) {
    last[0] = 'mset'
    last.push(key, value)
  } else if ((name === 'rpush' || name === 'lpush') && last[0] === name && last[1] === key) last.push(value)
  else return false
  return true
}
