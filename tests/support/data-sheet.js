import { bytesOf } from '@/lib/tables/bytes'
import { openDataFile } from '@/lib/tables/data-sheet'

/** A sheet with all its rows. */
export async function read(content, options, name) {
  const sheet = await (await openDataFile(bytesOf(Buffer.from(content)))).read(name, options)
  const rows = []
  for await (const batch of sheet.rows()) rows.push(...batch)
  const data = rows.filter(({ setAside }) => !setAside)
  return {
    ...sheet,
    names: sheet.columns.map(({ name }) => name),
    types: sheet.columns.map(({ type }) => type),
    values: data.map(({ cells }) => cells.map(({ value }) => value)),
    aside: Object.fromEntries(
      rows.filter(({ setAside }) => setAside).map(({ row, setAside }) => [row, setAside]),
    ),
    faults: rows.filter(({ fault }) => fault).map(({ row }) => row),
  }
}

export const lines = (...rows) => rows.join('\n')
