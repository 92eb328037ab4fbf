import { JSONPathEnvironment, type JSONPathNode } from 'json-p3'
import { compareNumber, isNumber, parse, stringify } from 'lossless-json'
import { parsedOrNothing } from './json-body'

const environment = new JSONPathEnvironment({ maxRecursionDepth: 1_000 })

const parseExactly = (json: string) => parse(json, undefined, { onDuplicateKey: ({ newValue }) => newValue })

/**
 * Whether `path` selects anything in a JSON text or, given `value`, anything equal to that.
 * Numbers are equal by every digit: 1.10 is 1.1, and 9007199254740993 is not 9007199254740992.
 */
export function pathTest(path: string, value: string | undefined): (json: string | undefined) => boolean {
  const query = environment.compile(path)
  const number = value !== undefined && isNumber(value) ? Number(value) : undefined
  const isStructure = value !== undefined && /^\s*[[{]/.test(value) && parsedOrNothing(value) !== undefined
  const structure = isStructure ? stringify(parseExactly(value)) : undefined
  // Unless it is escaped, any other value stands in the text just as it was typed.
  const literal = number === undefined && !isStructure ? value : undefined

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
        if (isStructure && exactText(node) === structure) return true
      } else if (String(found) === value) return true
    }
    return false
  }
}
