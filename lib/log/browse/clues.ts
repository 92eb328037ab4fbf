import { literalOf } from './path-test'
import type { ContentFilter } from './query'

// Runs that JSON writes as they are or with \u, and the part of those that has no case.
const PLAIN = /[^"\\/\p{Cc}]+/gu
const CASELESS = /[ !#-.0-9:-@[\]^_`{-~]+/g
const SHORTEST_USEFUL = 3

const longest = (text: string | undefined, run: RegExp) =>
  text?.match(run)?.sort((a, b) => b.length - a.length)[0] ?? ''

/**
 * Texts of which a batch must hold one to hold a match, or undefined if there are none such.
 * PostgreSQL looks for them several times faster than it can send the batch.
 */
export function cluesFor({ key, text, value, causedBy }: ContentFilter): string[] | undefined {
  if (causedBy !== undefined) return [`"${causedBy}"`]
  if (key !== undefined) return [key]
  const clue = [longest(literalOf(value), PLAIN), longest(text, CASELESS)].find(
    ({ length }) => length >= SHORTEST_USEFUL,
  )
  return clue === undefined ? undefined : [clue, '\\u']
}
