import { JSONPathEnvironment, type JSONPathNode } from 'json-p3'
import { compareNumber, isNumber, parse, stringify } from 'lossless-json'
import { parsedOrNothing } from './json-body'

const environment = new JSONPathEnvironment({ maxRecursionDepth: 1_000 })

const parseExactly = (json: string) => parse(json, undefined, { onDuplicateKey: ({ newValue }) => newValue })

const isStructure = (value: string) => /^\s*[[{]/.test(value) && parsedOrNothing(value) !== undefined

/** The value, if a body can hold it only as it was typed, escapes apart. Numbers and structures have many spellings. */
export const literalOf = (value: string | undefined) =>
  value === undefined || isNumber(value) || isStructure(value) ? undefined : value

/**
 * Whether `path` selects anything in a JSON text or, given `value`, anything equal to that.
 * Numbers are equal by every digit: 1.10 is 1.1, and 9007199254740993 is not 9007199254740992.
 */
export function pathTest(path: string, value: string | undefined): (json: string | undefined) => boolean {
  const query = environment.compile(path)
  const number = value !== undefined && isNumber(value) ? Number(value) : undefined
  const structure = value !== undefined && isStructure(value) ? stringify(parseExactly(value)) : undefined
  const literal = literalOf(value)

  return (json) => {
    if (json === undefined || (literal && !json.includes(literal) && !json.includes('\\'))) return false
    const parsed = parsedOrNothing(json)
    if (parsed === undefined) return false

    let exact: unknown
    const exactText = ({ location }: JSONPathNode) => {
      exact ??= parseExactly(json)
      return stringify(location.reduce((part, step) => (part as Record<string, unknown>)[step], exact)) ?? ''
    }
    for (const node of query.lazyQuery(parsed)) {
      const found = node.value
      if (value === undefined) return true
      if (typeof found === 'number') {
        if (found === number && compareNumber(exactText(node), value) === 0) return true
      } else if (typeof found === 'object' && found !== null) {
        if (structure && exactText(node) === structure) return true
      } else if (String(found) === value) return true
    }
    return false
  }
}
