import { columnLetters } from '@/lib/tables/column-letters'
import { unreadable } from '@/lib/tables/table'
import { countsUp, type Glance, isValue, type Outline } from './outline'
import type { Column, ReadOptions } from './types'

const MAX_HEADER_ROWS = 3

export interface Header {
  /** Its first row or, if it has none, the first row of data. */
  line: number
  rows: Glance[]
  /** The rows right below it that give units or number the columns. */
  legends: Glance[]
}

export function findHeader(outline: Outline, { headerRow, headerRows }: ReadOptions): Header {
  const { rows } = outline
  let first = headerRow ? rows.findIndex(({ line }) => line >= headerRow) : likeliestHeader(outline)
  const found = rows[first]
  if (!found) throw unreadable(`There is nothing in row ${headerRow} or below it. Choose another header row.`)
  if (headerRows === 0 || (!headerRow && !headerRows && isData(outline, found)))
    return { line: found.line, rows: [], legends: [] }

  let end = first + (headerRows ?? 1)
  if (!headerRows) {
    while (end - first < MAX_HEADER_ROWS && goesOnBelow(outline, first, end)) end++
    while (!headerRow && end - first < MAX_HEADER_ROWS && beginsAbove(outline, first, end)) first--
  }
  const legends: Glance[] = []
  for (const row of rows.slice(end, end + 2)) {
    if (!isLegend(outline, row)) break
    legends.push(row)
  }
  return { line: (rows[first] as Glance).line, rows: rows.slice(first, end), legends }
}

/** The first row that names nearly as many columns as any does. */
function likeliestHeader(outline: Outline): number {
  const { rows } = outline
  const weights = rows.map((row) => outline.weigh(row))
  const scores = rows.map((row, at) => {
    const { labels, values } = weights[at] as { labels: number; values: number }
    const [key = '', value = ''] = row.texts.filter(Boolean)
    const isDetail = row.filled <= 2 && /^#.|:$/.test(key) && !value.endsWith(':') && rows.length > 2
    const isTitle = row.filled === 1 && outline.typicalFilled > 1
    // A title that was merged over the table may be repeated in every cell.
    const isRepeated = row.filled > 2 && new Set(row.texts.filter(Boolean)).size === 1
    return isTitle ||
      isRepeated ||
      (isDetail && row.filled < outline.typicalFilled + Number(at < 20 && hasGapAfter(rows, at)))
      ? Number.NEGATIVE_INFINITY
      : labels - values
  })
  const best = Math.max(...scores)
  let header = scores.findIndex((score) => score >= (best > 0 ? best * 0.7 : -Number.MAX_VALUE))
  // Details of the export may be as wide as a narrow table. They end in a blank row, before any data.
  for (let at = header + 1; at < header + 10 && at < rows.length; at++) {
    const { values = 0, labelsOverValues = 0 } = weights[at] ?? {}
    const isAfterGap = (rows[at]?.line ?? 0) > (rows[at - 1]?.line ?? 0) + 1
    const isAsWide = (scores[at] as number) >= (scores[header] as number)
    if (
      isAfterGap &&
      isAsWide &&
      labelsOverValues > 0 &&
      !values &&
      outline.typicalFilled <= 3 &&
      !sameTexts(rows[at], rows[header])
    )
      header = at
    else if (values > 0 && outline.typicalFilled > 2 && (rows[at]?.filled ?? 0) > 2) break
  }
  return Math.max(0, header)
}

const sameTexts = (a?: Glance, b?: Glance) => a?.texts.join() === b?.texts.join()

const hasGapAfter = (rows: Glance[], at: number) =>
  rows.slice(at + 1, at + 10).some(({ line }, offset) => line > (rows[at] as Glance).line + offset + 1)

function isData(outline: Outline, row: Glance): boolean {
  const { values, labelsOverValues } = outline.weigh(row)
  return values > 0 && labelsOverValues === 0
}

/** The columns that these rows leave without a name, or with another's. */
function unnamed(outline: Outline, rows: Glance[]): number[] {
  const names = outline.usual.map((_, column) =>
    rows
      .map(({ texts }) => texts[column] ?? '')
      .join(' ')
      .trim(),
  )
  const counts = new Map<string, number>()
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1)
  return names.flatMap((name, column) => (!name || (counts.get(name) as number) > 1 ? column : []))
}

function goesOnBelow(outline: Outline, first: number, end: number): boolean {
  const [last, next, ...body] = outline.rows.slice(end - 1)
  if (
    !last ||
    !next ||
    next.line > last.line + 2 ||
    (countsUp(next, 2) && next.texts.every((text) => text.length < 5))
  )
    return false
  const { values, labelsOverValues } = outline.weigh(next)
  if (values > 0 || next.filled < 2) return false
  if (!unnamed(outline, outline.rows.slice(first, end)).some((column) => next.texts[column])) return false
  // Over text alone, it shows by a gap under a heading whose column is otherwise full.
  const hasGap = (text: string, column: number) =>
    text && !next.texts[column] && body.every(({ texts }) => texts[column])
  return labelsOverValues > 0 || (body.length > 1 && last.texts.some(hasGap))
}

function beginsAbove(outline: Outline, first: number, end: number): boolean {
  const [above, top] = [outline.rows[first - 1], outline.rows[first] as Glance]
  if (above?.line !== top.line - 1 || above.looks.includes('number')) return false
  const opening = above.texts.findIndex(Boolean)
  if (above.texts[opening]?.endsWith(':')) return false
  const isLone = new Set(above.texts.filter(Boolean)).size === 1
  if (isLone && opening <= outline.usual.findIndex((look) => look !== 'blank')) return false
  const rows = outline.rows.slice(first, end)
  return unnamed(outline, rows).some(
    (column) => above.texts[column] && outline.usual[column] !== 'blank' && (!isLone || rows.length === 1),
  )
}

/** Such as `a | b | 1 | 2 | 3=1+2`, or `| EUR | kg`. */
function isLegend(outline: Outline, row: Glance): boolean {
  const isMarks = ({ texts }: Glance) =>
    texts.every((text) => /^\(?([a-z]|text|\d\d?( ?=.*)?)?[.)]?$/i.test(text))
  if (isMarks(row) && row.filled > 2) {
    const plain = { ...row, texts: row.texts.map((text) => text.replace(/ ?=.*|\.$/, '')) }
    plain.looks = plain.texts.map((text) => (/\d/.test(text) ? 'number' : 'text'))
    const isLettered = row.texts.filter(Boolean).join('').toLowerCase().startsWith('abc')
    return (
      (countsUp(plain, 2) || isLettered) && outline.rows.filter(isMarks).length * 4 <= outline.rows.length
    )
  }
  const { values, labelsOverValues } = outline.weigh(row)
  if (values > 0 || labelsOverValues === 0 || row.looks.some(isValue)) return false
  const isAside = (text: string, column: number) =>
    isValue(outline.usual[column]) || /^([([].*[)\]]|-|units?)?$/i.test(text)
  return labelsOverValues > 1 || row.texts.every(isAside)
}

/** Names each column after its headings from the top down. */
export function nameColumns({ rows }: Header, width: number): Column[] {
  const taken = new Map<string, number>()
  let spanning: string[] = []
  return Array.from({ length: width }, (_, index) => {
    const headings = rows.map(({ texts }) =>
      (texts[index] ?? '').normalize().toWellFormed().replaceAll('\0', ''),
    )
    // A merged cell has its text in its first column, and spans those that have a heading only further down.
    const level = Math.max(0, headings.findIndex(Boolean))
    spanning = [...spanning.slice(0, level), ...headings.slice(level)]
    const parts = spanning.filter((part, at) => part && part !== spanning[at - 1])
    const wanted = parts.join(' ').replace(/\s+/g, ' ') || `Column ${columnLetters(index)}`
    let name = wanted
    while (taken.has(name)) {
      taken.set(wanted, (taken.get(wanted) as number) + 1)
      name = `${wanted} (${taken.get(wanted)})`
    }
    taken.set(name, 1)
    // A heading with nothing under it is merged downwards, and spans nothing.
    if (!headings.at(-1)) spanning = spanning.map(() => '')
    return { index, name, headings, type: 'text', empty: false }
  })
}
