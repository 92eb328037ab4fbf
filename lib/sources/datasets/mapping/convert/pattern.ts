import { setFlagsFromString } from 'node:v8'
import { messageOf, Problem } from '@/lib/platform/problem'

/** A regular expression on V8's engine without backtracking, which no cell can keep busy. */
export function linearPattern(pattern: string): RegExp {
  setFlagsFromString('--enable-experimental-regexp-engine')
  try {
    return new RegExp(pattern, 'l')
  } catch (error) {
    const cause = messageOf(error).includes('linear time')
      ? 'it may have no lookaround, no back-reference and no count above 16'
      : messageOf(error).split(': ').at(-1)
    throw new Problem(400, `The pattern ${pattern} cannot be used: ${cause}.`)
  }
}
