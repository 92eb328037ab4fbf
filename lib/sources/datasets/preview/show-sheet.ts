import { type DataRow, openDataFile } from '@/lib/tables/data-sheet'
import type { Bytes } from '@/lib/tables/table'
import { SHOWN_ROWS, type SheetRequest, type SheetView } from './views'

// Up to here, types are proposed from every row.
const SMALL_FILE_BYTES = 500_000

export const cutShort = (text: string) => (text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text)

/** Some rows of a sheet as they stand in the file, with what the reader made of them. */
export async function showSheet(bytes: Bytes, request: SheetRequest): Promise<SheetView> {
  const { name, number, encoding, fromRow, ...options } = request
  const { read, ...file } = await openDataFile(bytes, { encoding })
  // As in a run, a file's only sheet is read whatever its name, and the number stands in for a name that is missing.
  const byNumber = number !== undefined && !file.sheets.some((sheet) => sheet.name === name)
  const wanted = file.sheets.length === 1 ? 0 : byNumber ? number - 1 : name
  const sheet = await read(wanted, { ...options, surveyAll: bytes.size <= SMALL_FILE_BYTES })

  const shown = ({ row, cells, setAside }: DataRow) => ({
    row,
    cells: cells.map(({ text }) => cutShort(text)),
    setAside,
  })
  const isWanted = ({ row }: { row: number }) => row >= fromRow
  const rows = [
    ...sheet.above.map(shown),
    ...sheet.header.map((row) => ({ ...shown(row), isHeader: true })),
  ].filter(isWanted)
  for await (const batch of sheet.rows()) {
    rows.push(
      ...batch
        .filter(isWanted)
        .slice(0, SHOWN_ROWS + 1)
        .map(shown),
    )
    if (rows.length > SHOWN_ROWS) break
  }
  return {
    ...file,
    name: sheet.name,
    headerRow: sheet.headerRow,
    headerRows: sheet.headerRows,
    columns: sheet.columns.map(({ headings: _, ...column }) => column),
    rows: rows.slice(0, SHOWN_ROWS),
    nextRow: rows[SHOWN_ROWS]?.row ?? null,
    warnings: sheet.warnings,
  }
}
