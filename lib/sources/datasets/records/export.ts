import { Readable } from 'node:stream'
import { stringify } from 'csv-stringify/sync'
import type { z } from 'zod'
import type { Sql } from '@/lib/platform/postgres'
import { BLANK, isNumber, readFields, textOf, type Value } from '@/lib/sources/datasets/mapping/values'
import { defusedForCsv } from '@/lib/tables/spreadsheet-text'
import { type exportQuery, findRecordSet, selection } from './browse'
import { STORED_COLUMNS, type StoredRecord, scanRecords } from './stored'

const cellOf = (value: Value) => (isNumber(value) ? value : defusedForCsv(textOf(value)))
const asCsv = (rows: string[][]) =>
  stringify(rows, { record_delimiter: 'windows', quoted_match: /[\r\n]|^0\d/ })

/** The records that a search finds, in which a spreadsheet will run no text. */
export async function exportRecords(
  sql: Sql,
  name: string,
  query: z.output<typeof exportQuery>,
): Promise<Response> {
  const { fields, loads } = await findRecordSet(sql, name)
  const columns = `${STORED_COLUMNS}, r.gone`

  async function* pieces() {
    // The mark tells Excel that the file is UTF-8.
    yield `\ufeff${asCsv([[...fields.map(defusedForCsv), '_id', '_file', '_sheet', '_row', '_gone']])}`
    for await (const page of scanRecords<StoredRecord & { gone: boolean }>(sql, loads, {
      columns,
      ...selection(query),
    })) {
      yield asCsv(
        page.map(({ json, id, file, sheet, row, gone }) => {
          const values = readFields(json)
          const place = [id, defusedForCsv(file), defusedForCsv(sheet), String(row), String(gone)]
          return [...fields.map((field) => cellOf(values.get(field) ?? BLANK)), ...place]
        }),
      )
    }
  }
  return new Response(Readable.toWeb(Readable.from(pieces(), { objectMode: false })) as ReadableStream, {
    headers: {
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': `attachment; filename="${name}.csv"`,
      'cache-control': 'no-store',
    },
  })
}
