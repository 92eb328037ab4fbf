import { createHash } from 'node:crypto'

/** The same seed gives the same choices. */
export function seededRandom(seed) {
  let draws = 0
  const below = (limit) => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % limit
  return {
    below,
    pick: (items) => items[below(items.length)],
    shuffle: ([...items]) =>
      Array.from({ length: items.length }, () => items.splice(below(items.length), 1)[0]),
  }
}
