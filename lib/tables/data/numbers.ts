import Big from 'big.js'
import type { NumberStyle } from './types'

/** What a text means under each decimal mark. Where the two agree, it tells nothing about its column. */
export type NumberReadings = Record<NumberStyle, string | undefined>

const WHOLE = /^(?:0|-?[1-9]\d*)$/
const CURRENCY = String.raw`\p{Sc}|[A-Z]{3}|Kč|Kc|zł|Ft|kr\.?|lei|R\$|US\$`
const PARTS = new RegExp(
  String.raw`^([-+]?) ?(${CURRENCY})? ?([-+]?)([\d.,][\d.,' ]*?)(?:[eE]([-+]?\d{1,3}))?([.,]--?|-)? ?(%|${CURRENCY})?$`,
  'u',
)
// Thousands, or India's lakhs and crores, under one and the same mark.
const GROUPED = {
  point: /^(\d*|[1-9]\d{0,2}([,' ])(?:\d{2,3}\2)*\d{3})(?:\.(\d+))?$/,
  comma: /^(\d*|[1-9]\d{0,2}([.' ])(?:\d{3}\2)*\d{3})(?:,(\d+))?$/,
}
// Three capitals that touch a number, or stand before a bare one, more often make a code: FAK123, INV 2019.
const CURRENCY_CODES = new Set(Intl.supportedValuesOf('currency'))
const isCurrency = (mark?: string) => !mark || !/^[A-Z]{3}$/.test(mark) || CURRENCY_CODES.has(mark)

/** Such as 00123. As a number it would lose its zeros. */
export const isPaddedCode = (text: string) => /^0\d+$/.test(text)

export function readNumber(written: string): NumberReadings | undefined {
  if (WHOLE.test(written)) return { point: written, comma: written }
  if (written.length > 60 || !/\d/.test(written)) return undefined
  const text = written
    .replace(/\s+/g, ' ')
    .replace(/[−–]/g, '-')
    .replaceAll('’', "'")
    .replace(/^\((.*)\)$/, '-$1')
  const parts = PARTS.exec(text)
  if (!parts) return undefined
  const [, before, prefix, after, digits = '', exponent, trailing, suffix] = parts
  const signs = `${before}${after}${trailing === '-' ? '-' : ''}`
  if (signs.length > 1 || !isCurrency(prefix) || !isCurrency(suffix)) return undefined
  // A percentage is the fraction that a workbook would hold for it.
  const power = Number(exponent ?? 0) - (suffix === '%' ? 2 : 0)
  // In 1.234,- the dash stands for the decimals.
  const body = `${digits.trimEnd()}${trailing && trailing !== '-' ? `${trailing[0]}0` : ''}`

  const under = (style: NumberStyle) => {
    const match = GROUPED[style].exec(body)
    if (!match || (exponent && match[2])) return undefined
    const whole = (match[1] as string).replace(/\D/g, '') || '0'
    return exactDecimal(`${signs === '-' ? '-' : ''}${whole}.${match[3] ?? 0}e${power}`)
  }
  const readings = { point: under('point'), comma: under('comma') }
  return (readings.point ?? readings.comma) ? readings : undefined
}

/** Without an exponent or needless zeros. */
export const exactDecimal = (number: string) => new Big(number).toFixed()
