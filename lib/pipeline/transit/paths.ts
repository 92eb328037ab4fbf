import { compile, jsonpath } from 'json-p3'

const { NameSelector, IndexSelector, FilterSelector } = jsonpath.selectors

export type Step = string | number

/** Elements before a target's index are filled with null, so an index costs that many. */
const MAX_TARGET_INDEX = 999
const MAX_TARGET_STEPS = 32
/** Commas in successive brackets multiply. */
const MAX_ALTERNATIVES = 100

export const segmentsOf = (path: string) => compile(path).segments

// json-p3 does not export its two classes of segment.
const isDescent = (segment: jsonpath.JSONPathSegment) => segment.toString().startsWith('..')

/** The key or index, if the segment names just one. */
export function stepOf(segment: jsonpath.JSONPathSegment): Step | undefined {
  const [selector, another] = segment.selectors
  if (another || isDescent(segment)) return undefined
  if (selector instanceof NameSelector) return selector.name
  return selector instanceof IndexSelector ? selector.index : undefined
}

/** For a path that has passed targetFault. */
export const targetSteps = (path: string) => segmentsOf(path).map(stepOf) as Step[]

export function targetFault(path: string): string | undefined {
  const steps = segmentsOf(path).map(stepOf)
  if (steps.includes(undefined))
    return 'A target names one place, so it cannot hold *, .., a slice or a filter'
  if (typeof steps[0] === 'number') return 'The new body is an object, so start with a key, as in $.items[0]'
  if (steps.length > MAX_TARGET_STEPS) return `A target has at most ${MAX_TARGET_STEPS} steps`
  const indexes = steps.filter((step) => typeof step === 'number')
  if (indexes.some((index) => index < 0) || indexes.reduce((sum, index) => sum + index, 0) > MAX_TARGET_INDEX)
    return `A target's indexes, each and added up, must be between 0 and ${MAX_TARGET_INDEX}`
  return undefined
}

/** Transit runs outside the sandbox, so it refuses paths whose work could outgrow the message. */
export function sourceFault(path: string): string | undefined {
  const segments = segmentsOf(path)
  if (segments.filter(isDescent).length > 1) return 'Use .. at most once in a source'
  if (segments.reduce((product, { selectors }) => product * selectors.length, 1) > MAX_ALTERNATIVES)
    return `The commas in a source may give at most ${MAX_ALTERNATIVES} combinations`
  for (const selector of segments.flatMap((segment) => segment.selectors)) {
    if (!(selector instanceof FilterSelector)) continue
    const outsideQuotes = selector.expression.toString().replace(/(["'])(?:\\.|(?!\1)[^\\])*\1/g, '')
    if (/[\d.]{16}/.test(outsideQuotes))
      return 'A filter compares only 15 digits of a number. For longer ones, use a script'
    if (/[?*:,]|\.\./.test(outsideQuotes))
      return 'A filter here compares single values, as in [?@.qty > 1]. For patterns or searches, use a script'
  }
  return undefined
}
