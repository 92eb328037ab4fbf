import { serialToIso } from '@/lib/tables/serial-date'
import { readDate, realDate } from './dates'
import { readNumber } from './numbers'
import type { Cell, Reading, Styles } from './types'

export const numberDoubt = (text: string, point?: string, comma?: string) =>
  `"${text}" is ${point} with a decimal point and ${comma} with a decimal comma, and its column does not show which. State the number style.`

export const dateDoubt = (text: string, dmy?: string, mdy?: string) =>
  `"${text}" is ${dmy} with the day first and ${mdy} with the month first, and its column does not show which. State the date order.`

/** A cell as an exact decimal, whatever its column's type. Pass the column as `styles`. Blank gives ''. */
export function toNumber(cell: Cell, { numberStyle }: Styles = {}): Reading {
  if (cell.type === 'blank' || cell.type === 'number') return { value: cell.value }
  const readings = cell.type === 'text' ? readNumber(cell.text) : undefined
  if (!readings) return { problem: `"${cell.text}" is not a number.` }
  const { point, comma } = readings
  if (!numberStyle)
    return point && comma && point !== comma
      ? { problem: numberDoubt(cell.text, point, comma) }
      : { value: (point ?? comma) as string }
  const value = readings[numberStyle]
  return value ? { value } : { problem: `"${cell.text}" is not a number with a decimal ${numberStyle}.` }
}

/** A cell as an ISO date, whatever its column's type. A number is a date serial, or such as 20190731. */
export function toDate(cell: Cell, styles: Styles = {}): Reading {
  if (cell.type === 'blank' || cell.type === 'date') return { value: cell.value }
  const readings = readDate(cell.text)
  if (!readings) {
    const value = dateOfNumber(toNumber(cell, styles).value ?? '')
    return value ? { value } : { problem: `"${cell.text}" is not a date.` }
  }
  const { dmy, mdy } = readings
  if (!styles.dateOrder)
    return dmy && mdy && dmy !== mdy
      ? { problem: dateDoubt(cell.text, dmy, mdy) }
      : { value: (dmy ?? mdy) as string }
  const value = readings[styles.dateOrder]
  const first = styles.dateOrder === 'dmy' ? 'day' : 'month'
  return value ? { value } : { problem: `"${cell.text}" is not a date with the ${first} first.` }
}

export function dateOfNumber(number: string): string | undefined {
  const [, year, month, day] = /^(\d{4})(\d\d)(\d\d)$/.exec(number) ?? []
  if (year) return realDate(year, Number(month), Number(day))
  // A serial of four digits, before 1927, is more likely a year or a slip.
  return /^\d{5}(\.|$)/.test(number) ? serialToIso(Number(number))?.replace('T00:00:00', '') : undefined
}
