import type { Cell, DataFile, DataRow } from './data/types'
import { openTable } from './open-table'
import { type Bytes, type Row, unreadable } from './table'

export { toDate, toNumber } from './data/convert'
export * from './data/types'

/** Opens a table, told by its content. What is no table is refused with a `Problem`. */
export async function openDataFile(
  bytes: Bytes,
  { encoding }: { encoding?: string } = {},
): Promise<DataFile> {
  const table = await openTable(bytes, { encoding, scoreHeader: (cells) => cells.filter(Boolean).length })
  if (!table) throw unreadable('The file holds no table.')
  const { form, header } = table
  const cellOf = (written = ''): Cell => {
    const text = written.trim()
    return { type: text ? 'text' : 'blank', value: text, text }
  }
  const rowOf = ({ line, cells }: Row): DataRow => ({
    row: line,
    cells: header.cells.map((_, index) => cellOf(cells[index])),
  })
  const name = form.sheet ?? ''
  return {
    format: form.sheet ? 'xlsx' : 'csv',
    encoding: form.encoding,
    sheets: [{ name, hidden: false }],
    read: async () => ({
      name,
      headerRow: header.line,
      headerRows: 1,
      columns: header.cells.map((name, index) => ({
        index,
        name,
        headings: [name],
        type: 'text',
        empty: false,
      })),
      above: table.above.map((row) => ({ ...rowOf(row), setAside: 'title' })),
      async *rows() {
        for await (const rows of table.rows()) yield rows.map(rowOf)
      },
      progress: () => 0,
    }),
  }
}
