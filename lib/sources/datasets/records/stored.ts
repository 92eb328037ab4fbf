import type { Sql } from '@/lib/platform/postgres'

const PAGE_RECORDS = 1_000

/** A record, and where it was read when it was last written. */
export interface StoredRecord {
  id: string
  file: string
  sheet: string
  row: number
  json: string
}

export const STORED_COLUMNS = 'r.id, l.file_name AS file, r.sheet, r.row, r.data AS json'

/**
 * Walks the records of some loads in the order written, a page for each query. `where` tests the
 * record `r`, and its values begin at $3.
 */
export async function* scanRecords<Row = StoredRecord>(
  sql: Sql,
  loads: number[],
  { columns = STORED_COLUMNS, where, values = [] }: { columns?: string; where: string; values?: unknown[] },
): AsyncGenerator<Row[]> {
  const pageAfter = async (load: number, position: number) => {
    const { rows } = await sql.query(
      `SELECT r.position, ${columns} FROM dataset_record r JOIN record_load l ON l.id = $1
       WHERE r.load_id = $1 AND r.position > $2 AND ${where} ORDER BY r.position LIMIT ${PAGE_RECORDS}`,
      [load, position, ...values],
    )
    return rows as (Row & { position: number })[]
  }
  for (const load of loads.toSorted((a, b) => a - b)) {
    for (let page = await pageAfter(load, -1); page.length > 0; ) {
      const last = page[PAGE_RECORDS - 1]
      yield page
      page = last ? await pageAfter(load, last.position) : []
    }
  }
}
