import * as XLSX from '@e965/xlsx'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { Problem } from '@/lib/platform/problem'
import { bytesOf } from '@/lib/tables/bytes'
import { openTable } from '@/lib/tables/open-table'

const HEADER = ['name', 'b', 'c']
const BOOKS = ['xlsx', 'ods', 'xls']

async function read(buffer) {
  const table = await openTable(bytesOf(buffer), {
    scoreHeader: (cells) => (cells[0] === 'name' ? cells.length : 0),
  })
  const rows = []
  for await (const batch of table?.rows() ?? []) rows.push(...batch.map(({ cells }) => cells))
  return rows
}

function written(rows, bookType, bookSST = false) {
  const book = XLSX.utils.book_new(XLSX.utils.aoa_to_sheet([HEADER, ...rows]), 'List')
  return XLSX.write(book, { type: 'buffer', bookType, bookSST })
}

test.each(BOOKS)('what another program wrote as %s is read back', async (bookType) => {
  const text = fc
    .string({ unit: fc.constantFrom('a', 'é', '語', '😀', '<', '&amp;', '"', "'", ' ', '\n'), maxLength: 6 })
    .map((middle) => `x${middle}x`)
  const cell = fc.oneof(
    text,
    fc.integer().map((cents) => cents / 100),
  )
  const rows = fc.array(fc.tuple(text, cell, cell), { minLength: 1, maxLength: 5 })
  const property = fc.asyncProperty(rows, fc.boolean(), async (given, sharesText) => {
    expect(await read(written(given, bookType, sharesText))).toEqual(given.map((row) => row.map(String)))
  })
  await fc.assert(property, { seed: 1, numRuns: 40 })
})

test.each(['csv', ...BOOKS])('a damaged %s file is read or refused, and breaks nothing', async (bookType) => {
  // SheetJS prints each record that it does not know.
  vi.spyOn(console, 'error').mockReturnValue()
  const whole = written([['a "b"', 1.5, 'c,\nd']], bookType)
  const place = fc.noBias(fc.nat(whole.length - 1))
  const damage = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 8 })
  const property = fc.asyncProperty(
    damage,
    fc.option(place, { nil: undefined, freq: 2 }),
    async (changes, end) => {
      const buffer = Buffer.from(whole)
      for (const [at, byte] of changes) buffer[at] = byte
      await read(buffer.subarray(0, end)).catch((error) => expect(error).toBeInstanceOf(Problem))
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 150 })
})
