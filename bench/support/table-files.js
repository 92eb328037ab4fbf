import { createWriteStream, writeFileSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { zip } from '../../tests/support/workbook.js'

const KINDS =
  'id code name text date date amount amount word word count name date amount word code count amount word text'.split(
    ' ',
  )
const HEADER = KINDS.map((kind, column) => `${kind} ${column + 1}`)
const WORDS = ['služby', 'materiál', 'energie', 'nájem', 'opravy', 'software', 'doprava']

/** As in an invoice list: two columns of text that never repeats, others that do, dates and amounts. */
function cellOf(kind, row, column) {
  const random = Math.imul(row * 20 + column + 1, 2654435761) >>> 4
  if (kind === 'id') return `FA-${1_000_000 + row}`
  if (kind === 'code') return String(random % 5000).padStart(8, '0')
  if (kind === 'name') return `Dodavatel č. ${random % 3000} s.r.o.`
  if (kind === 'text')
    return `Invoice for ${WORDS[random % 7]} under order ${column === 3 ? row : random % 500}`
  if (kind === 'word') return WORDS[random % 7]
  if (kind === 'date') return 43_000 + (random % 1500)
  return kind === 'count' ? random % 90 : (random % 10_000_000) / 100
}

/** With shared strings and styled dates, as Excel saves it. */
export function writeXlsx(path, count) {
  const strings = new Map()
  const cellXml = (value, row, column) => {
    const at = `${String.fromCharCode(65 + column)}${row + 1}`
    if (typeof value === 'number')
      return `<c r="${at}"${KINDS[column] === 'date' ? ' s="1"' : ''}><v>${value}</v></c>`
    if (!strings.has(value)) strings.set(value, strings.size)
    return `<c r="${at}" t="s"><v>${strings.get(value)}</v></c>`
  }
  const rows = Array.from({ length: count + 1 }, (_, row) => {
    const cells = KINDS.map((kind, column) =>
      cellXml(row ? cellOf(kind, row, column) : HEADER[column], row, column),
    )
    return `<row r="${row + 1}" spans="1:20">${cells.join('')}</row>`
  })
  const [base, main] = [
    'http://schemas.openxmlformats.org',
    'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"',
  ]
  const parts = {
    worksheet: 'worksheets/sheet1.xml',
    sharedStrings: 'sharedStrings.xml',
    styles: 'styles.xml',
  }
  const relations = (targets) =>
    `<Relationships xmlns="${base}/package/2006/relationships">${Object.entries(targets)
      .map(
        ([kind, target]) =>
          `<Relationship Id="${kind}" Type="${base}/officeDocument/2006/relationships/${kind}" Target="${target}"/>`,
      )
      .join('')}</Relationships>`
  const types = Object.entries({ 'sheet.main': 'workbook.xml', ...parts }).map(
    ([kind, part]) =>
      `<Override PartName="/xl/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`,
  )
  const archive = zip({
    '[Content_Types].xml': `<Types xmlns="${base}/package/2006/content-types">${types.join('')}</Types>`,
    '_rels/.rels': relations({ officeDocument: 'xl/workbook.xml' }),
    'xl/_rels/workbook.xml.rels': relations(parts),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${base}/officeDocument/2006/relationships"><sheets><sheet name="Bills" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    'xl/styles.xml': `<styleSheet ${main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
    'xl/worksheets/sheet1.xml': `<worksheet ${main}><dimension ref="A1:T${count + 1}"/><sheetData>${rows.join('')}</sheetData></worksheet>`,
    'xl/sharedStrings.xml': `<sst ${main}>${[...strings.keys()].map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
  })
  writeFileSync(path, archive)
}

/** The same rows with semicolons, decimal commas and dates such as 31.1.2020. */
export function writeCsv(path, count) {
  const dates = Array.from({ length: 1500 }, (_, day) =>
    new Date(Date.UTC(2017, 8, 22 + day)).toLocaleDateString('de', { timeZone: 'UTC' }),
  )
  const textOf = (row) => (kind, column) => {
    const value = cellOf(kind, row, column)
    return kind === 'date'
      ? dates[value - 43_000]
      : kind === 'amount'
        ? value.toFixed(2).replace('.', ',')
        : value
  }
  function* chunks() {
    yield `${HEADER.join(';')}\n`
    for (let row = 1; row <= count; row += 1000)
      yield Array.from(
        { length: Math.min(1000, count - row + 1) },
        (_, at) => `${KINDS.map(textOf(row + at)).join(';')}\n`,
      ).join('')
  }
  return pipeline(chunks, createWriteStream(path))
}
