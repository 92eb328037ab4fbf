import { firstBytes } from './bytes'
import { openDelimited } from './delimited'
import { type Bytes, type Table, type TableOptions, unreadable } from './table'

const ZIP = 'PK\x03\x04'
const SAVE_AGAIN = 'Save the table as tab-separated text or as .xlsx.'
const NOT_TABLES: [opening: string, reason: string][] = [
  ['%PDF-', `The file is a PDF, not a table. ${SAVE_AGAIN}`],
  ['\xd0\xcf\x11\xe0', `The file is an old .xls workbook, or has a password. ${SAVE_AGAIN}`],
  ['\x1f\x8b', 'The file is a gzip archive. Unpack it, and send the table inside.'],
]

/** Refuses what cannot be a table, and says whether it is a workbook. The name plays no part. */
export async function isWorkbook(bytes: Bytes): Promise<boolean> {
  if (bytes.size === 0) throw unreadable('The file is empty. Export or download it again.')
  const opening = (await firstBytes(bytes, 8)).toString('latin1')
  for (const [magic, reason] of NOT_TABLES) if (opening.startsWith(magic)) throw unreadable(reason)
  return opening.startsWith(ZIP)
}

/** Opens delimited text or a workbook. There is no table if no row scores as a header. */
export async function openTable(bytes: Bytes, options: TableOptions): Promise<Table | undefined> {
  if (!(await isWorkbook(bytes))) return openDelimited(bytes, options)
  const { openWorkbook } = await import('./xlsx/workbook')
  return openWorkbook(bytes, options)
}
