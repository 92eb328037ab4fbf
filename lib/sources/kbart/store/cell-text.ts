/**
 * Rows and findings are kept as lines of tab-separated cells, each escaped as the inside of a JSON
 * string. No cell can then break its line, and a message is made by joining, not by encoding.
 */
import type { TitleRow } from '@/lib/sources/kbart/reading/columns'
import type { Finding } from '@/lib/sources/kbart/reading/kbart-file'

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what JSON escapes
const NEEDS_ESCAPE = /["\\\0-\x1f\ud800-\udfff]/

export const escaped = (cell: string) =>
  cell && NEEDS_ESCAPE.test(cell) ? JSON.stringify(cell).slice(1, -1) : cell
const unescaped = (cell: string): string => (cell.includes('\\') ? JSON.parse(`"${cell}"`) : cell)

/** The line number comes last, so that each value is at its column's place. */
export function packRow({ line, values }: TitleRow): string {
  let text = ''
  for (const value of values) text += value ? `${escaped(value)}\t` : '\t'
  return text + line
}

export function unpackRow(text: string): TitleRow {
  const cells = text.split('\t')
  const line = Number(cells.pop())
  return { line, values: text.includes('\\') ? cells.map(unescaped) : cells }
}

const MAX_QUOTED_LENGTH = 500
const quoted = (text: string) => escaped(text.slice(0, MAX_QUOTED_LENGTH).toWellFormed())

export const packFinding = ({ line, code, column, value, title }: Finding) =>
  `${code}\t${escaped(column)}\t${quoted(value)}\t${quoted(title)}\t${line}`

export function unpackFinding(text: string): Finding {
  const { line, values } = unpackRow(text)
  const [code, column = '', value = '', title = ''] = values
  return { line, code: code as Finding['code'], column, value, title }
}

/** Returns the function that gives a row's escaped cells as the members of a JSON object. */
export function membersWriter(columns: readonly string[]): (cells: string[]) => string {
  const labels = columns.map((name, at) => `${at > 0 ? '",' : ''}${JSON.stringify(name)}:"`)
  return (cells) => {
    let text = ''
    for (let at = 0; at < labels.length; at++) text += (labels[at] as string) + cells[at]
    return `${text}"`
  }
}

export const byColumn = (columns: readonly string[], values: string[]): Record<string, string> =>
  Object.fromEntries(columns.map((name, at) => [name, values[at] ?? '']))
