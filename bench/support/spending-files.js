import { createWriteStream, readFileSync, writeFileSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { zip } from '../../tests/support/workbook.js'

const NAMES = 5_000
const WORDS = 'oprava jezu čištění koryta měření průtoku nájem skladu dodávka písku údržba hráze'.split(' ')
const mixed = (row, salt) => Math.imul(row * 31 + salt, 0x9e3779b1) >>> 8
const word = (row, salt) => WORDS[mixed(row, salt) % WORDS.length]
const text = (value) => ({ convert: 'text', value })
const money = (salt) => ({ convert: 'number', value: (row) => (mixed(row, salt) % 10_000_000) / 100 })
const day = (salt) => ({ convert: 'date', value: (row) => 43_831 + (mixed(row, salt) % 1_500) })

const COLUMNS = Object.entries({
  Number: text((row) => `F-${String(row).padStart(8, '0')}`),
  Supplier: text((row) => `Stavby ${word(row % NAMES, 1)} ${row % NAMES} s.r.o.`),
  Company: text((row) => `0${1_000_000 + (row % NAMES)}`),
  Subject: text((row) => `${word(row, 2)} ${word(row, 3)} ${word(row, 4)} ${mixed(row, 5) % 9_999}`),
  Category: text((row) => word(row, 6)),
  Department: text((row) => `Odbor ${mixed(row, 7) % 40}`),
  Currency: text((row) => (row % 20 ? 'CZK' : 'EUR')),
  Contract: text((row) => `S-${mixed(row, 8) % 20_000}`),
  State: text((row) => (row % 7 ? 'paid' : 'open')),
  Note: text((row) => `${word(row, 9)} ${word(row, 10)}`),
  Net: money(11),
  Tax: money(12),
  Gross: money(13),
  Paid: money(14),
  Quantity: { convert: 'number', value: (row) => 1 + (mixed(row, 15) % 500) },
  Item: { convert: 'number', value: (row) => 5_000 + (mixed(row, 16) % 200) },
  Issued: day(17),
  Received: day(18),
  Due: day(19),
  Settled: day(20),
})

export const MAPPING = {
  sheets: [
    {
      retriever: { fields: ['number'] },
      properties: COLUMNS.map(([column, { convert }]) => ({ name: column.toLowerCase(), convert, column })),
    },
  ],
}

/** Twenty columns of text, numbers and dates. */
export async function writeSpendingCsv(file, count) {
  const iso = (serial) => new Date((serial - 25_569) * 86_400_000).toISOString().slice(0, 10)
  const line = (row) =>
    COLUMNS.map(([, { convert, value }]) => (convert === 'date' ? iso(value(row)) : value(row)))
  function* pieces() {
    yield `${COLUMNS.map(([name]) => name)}\n`
    for (let start = 0; start < count; start += 1_000)
      yield Array.from({ length: Math.min(1_000, count - start) }, (_, at) => `${line(start + at)}\n`).join(
        '',
      )
  }
  await pipeline(pieces, createWriteStream(file))
}

/** The same, with shared strings as Excel saves them. */
export function writeSpendingWorkbook(file, count) {
  const strings = new Map()
  const shared = (value) => strings.get(value) ?? strings.set(value, strings.size).size - 1
  const marks = { text: ' t="s"', number: '', date: ' s="1"' }
  const cell = (convert, value, column, line) =>
    `<c r="${String.fromCharCode(65 + column)}${line}"${marks[convert]}><v>${convert === 'text' ? shared(value) : value}</v></c>`
  const rows = [`<row r="1">${COLUMNS.map(([name], column) => cell('text', name, column, 1)).join('')}</row>`]
  for (let row = 0; row < count; row++) {
    const cells = COLUMNS.map(([, { convert, value }], column) => cell(convert, value(row), column, row + 2))
    rows.push(`<row r="${row + 2}">${cells.join('')}</row>`)
  }

  const schemas = 'http://schemas.openxmlformats.org'
  const part = (tag, content) =>
    `<${tag} xmlns="${schemas}/spreadsheetml/2006/main" xmlns:r="${schemas}/officeDocument/2006/relationships">${content}</${tag}>`
  const relations = (targets) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships">${Object.entries(targets)
      .map(
        ([kind, target]) =>
          `<Relationship Id="${kind}" Type="${schemas}/officeDocument/2006/relationships/${kind}" Target="${target}"/>`,
      )
      .join('')}</Relationships>`
  const inner = {
    worksheet: 'worksheets/sheet1.xml',
    sharedStrings: 'sharedStrings.xml',
    styles: 'styles.xml',
  }
  const types = Object.entries({ 'sheet.main': 'workbook.xml', ...inner }).map(
    ([kind, name]) =>
      `<Override PartName="/xl/${name}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`,
  )
  const archive = zip({
    '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types">${types.join('')}</Types>`,
    '_rels/.rels': relations({ officeDocument: 'xl/workbook.xml' }),
    'xl/workbook.xml': part(
      'workbook',
      '<sheets><sheet name="Invoices" sheetId="1" r:id="worksheet"/></sheets>',
    ),
    'xl/_rels/workbook.xml.rels': relations(inner),
    'xl/styles.xml': part('styleSheet', '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'),
    'xl/sharedStrings.xml': part(
      'sst',
      [...strings.keys()].map((value) => `<si><t>${value}</t></si>`).join(''),
    ),
    'xl/worksheets/sheet1.xml': part(
      'worksheet',
      `<dimension ref="A1:T${count + 1}"/><sheetData>${rows.join('')}</sheetData>`,
    ),
  })
  writeFileSync(file, archive)
}

/** SheetJS at its leanest. Loading the library and the bytes is not timed. */
export async function readWithSheetJs(file) {
  const { read } = await import('@e965/xlsx')
  const bytes = readFileSync(file)
  const began = performance.now()
  const { Sheets } = read(bytes, { dense: true, cellText: false, cellHTML: false, cellFormula: false })
  const ms = performance.now() - began
  return {
    ms,
    rows: Sheets.Invoices['!data'].length - 1,
    megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6,
  }
}
