import { type Dialect, MAX_LINES_A_ROW, splitRow } from './cells'
import type { Row, Table } from './table'
import { type Bytes, detectEncoding, readLines } from './text'

const SEPARATORS = ['\t', ',', ';', '|']
const LINES_SEARCHED_FOR_HEADER = 200

/**
 * Opens CSV, TSV and their kin. The header is the line that `scoreHeader` rates highest, under
 * whichever separator suits it best; there is no table if no line scores above 0.
 */
export async function openDelimited(
  bytes: Bytes,
  scoreHeader: (cells: string[]) => number,
): Promise<Table | undefined> {
  const encoding = await detectEncoding(bytes)
  let top: string[] = []
  for await (const lines of readLines(bytes, encoding)) {
    top = top.concat(lines.slice(0, LINES_SEARCHED_FOR_HEADER - top.length))
    if (top.length === LINES_SEARCHED_FOR_HEADER) break
  }

  let best: { score: number; header: Row; separator: string } | undefined
  top.forEach((line, index) => {
    for (const separator of SEPARATORS) {
      const { cells } = splitRow([line], 0, { separator, width: 0 })
      const score = scoreHeader(cells)
      if (score > (best?.score ?? 0)) best = { score, header: { line: index + 1, cells }, separator }
    }
  })
  if (!best) return undefined
  const { header, separator } = best
  const dialect = { separator, width: header.cells.length }
  return { header, rows: () => readRows(readLines(bytes, encoding), header.line, dialect) }
}

async function* readRows(
  chunks: AsyncIterable<string[]>,
  skipped: number,
  dialect: Dialect,
): AsyncGenerator<Row[]> {
  let lines: string[] = []
  let linesBefore = 0

  const takeRows = (reserve: number) => {
    const rows: Row[] = []
    let index = Math.min(Math.max(0, skipped - linesBefore), lines.length)
    while (index < lines.length - reserve) {
      const { cells, last } = splitRow(lines, index, dialect)
      if (cells.some((cell) => cell.trim() !== '')) rows.push({ line: linesBefore + index + 1, cells })
      index = last + 1
    }
    lines = lines.slice(index)
    linesBefore += index
    return rows
  }

  for await (const chunk of chunks) {
    lines = lines.concat(chunk)
    // The last lines wait for the next chunk, where a quoted cell of theirs may end.
    yield takeRows(MAX_LINES_A_ROW)
  }
  yield takeRows(0)
}
