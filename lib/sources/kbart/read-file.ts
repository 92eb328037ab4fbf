import { openDelimited } from '@/lib/tables/delimited'
import type { Row } from '@/lib/tables/table'
import { type Bytes, unreadable } from '@/lib/tables/text'
import { columnNames, KBART_COLUMNS, scoreHeader } from './columns'

const MAX_COLUMNS = 1_000

export interface RowFault {
  line: number
  reason: string
}

/** A KBART file whose header has been found. */
export class KbartFile {
  /** Every KBART column, then the vendor's own, each with its place in the file or -1. */
  private readonly fields: { label: string; index: number }[]
  private readonly titleAt: number
  private readonly titleIdAt: number

  private constructor(
    private readonly columns: string[],
    readonly rows: () => AsyncIterable<Row[]>,
  ) {
    this.fields = [...new Set([...KBART_COLUMNS, ...columns])].map((name) => ({
      label: `${JSON.stringify(name)}:`,
      index: columns.indexOf(name),
    }))
    this.titleAt = columns.indexOf('publication_title')
    this.titleIdAt = columns.indexOf('title_id')
  }

  static async open(bytes: Bytes): Promise<KbartFile> {
    const table = await openDelimited(bytes, scoreHeader)
    if (!table) {
      throw unreadable(
        'The file has no KBART header: a line that names publication_title and the other columns. Add it above the rows.',
      )
    }
    if (table.header.cells.findLastIndex((heading) => heading.trim()) >= MAX_COLUMNS) {
      throw unreadable('The header names more than 1,000 columns. Check that it ends with a line break.')
    }
    return new KbartFile(columnNames(table.header.cells), table.rows)
  }

  /** Why a row cannot be placed in the columns, if it cannot. */
  faultOf({ line, cells }: Row): RowFault | undefined {
    const { columns } = this
    if (cells.length === 1) {
      return {
        line,
        reason: 'The line has no separator. Join it to the row that it belongs to, or remove it.',
      }
    }
    const beyond = cells.length > columns.length && cells.slice(columns.length).find((cell) => cell.trim())
    if (beyond) {
      const reason = `"${beyond.trim().slice(0, 60)}" stands beyond the last column. Look for a stray separator or two rows on one line.`
      return { line, reason }
    }
    if (!cells[this.titleAt]?.trim())
      return { line, reason: 'The row has no publication_title. Fill it in, or remove the row.' }
    return undefined
  }

  /** The row as the members of a JSON object, without its braces. Every value is text. */
  membersOf({ cells }: Row): string {
    return this.fields.map(({ label, index }) => label + JSON.stringify(cells[index]?.trim() ?? '')).join(',')
  }

  /** What tells the row's title from the package's others. Several rows may share it. */
  titleOf({ cells }: Row): string {
    return cells[this.titleIdAt]?.trim() || (cells[this.titleAt] as string).trim()
  }
}

export const noDataRows = () =>
  unreadable('The file has a header and no rows. Ask the publisher for the full list.')
