import { z } from 'zod'

/** What a value can be required to parse as. Impossible dates fail. */
export const PARSERS = {
  localDate: { words: 'a date such as 2031-05-06', pattern: z.regexes.date },
  yearMonth: { words: 'a month such as 2031-05', pattern: /^\d{4}-(?:0[1-9]|1[0-2])$/ },
  localDateTime: {
    words: 'a time without a zone, such as 2031-05-06T07:08:09',
    pattern: dateAnd(String.raw`(?::[0-5]\d(?:\.\d{1,9})?)?`),
  },
  instant: {
    words: 'a time with a zone, such as 2031-05-06T07:08:09Z',
    pattern: dateAnd(String.raw`:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-](?:0\d|1[0-8]):[0-5]\d)`),
  },
}
export type ParserName = keyof typeof PARSERS

/** A name, or in the SDK a function that throws at what it refuses. */
export type Parser = ParserName | ((value: never) => unknown)

function dateAnd(afterMinutes: string): RegExp {
  return new RegExp(
    String.raw`^${z.regexes.date.source.slice(1, -1)}T(?:[01]\d|2[0-3]):[0-5]\d${afterMinutes}$`,
  )
}

export function parses(parser: Parser, value: unknown): boolean {
  if (typeof parser === 'string') return typeof value === 'string' && PARSERS[parser].pattern.test(value)
  try {
    parser(value as never)
    return true
  } catch {
    return false
  }
}

export const parserWords = (parser: Parser) =>
  typeof parser === 'string' ? PARSERS[parser].words : `accepted by ${parser.name || 'its parser'}`
