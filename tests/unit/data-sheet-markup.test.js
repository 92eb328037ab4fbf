import { utils, write } from '@e965/xlsx'
import { expect, test } from 'vitest'
import { read } from '../support/data-sheet.js'

const TABLE = `<table><tr><td colspan=3>Bills<tr><th>code<th>name<th>amount
  <tr><td rowspan=2>007<td>Müller &amp;\n <b>Co</b><td>1.234,50&nbsp;€
  <tr><td>b<script>x()</script><td x:num="0.125">0,13<tr><td colspan="2">Total<td>1.234,63</table>`
const EXPECTED = {
  names: ['code', 'name', 'amount'],
  values: [
    ['007', 'Müller & Co', '1234.5'],
    ['', 'b', '0.125'],
  ],
  aside: { 5: 'total' },
}

test.each([
  ['alone', TABLE],
  ['in a page', `<!DOCTYPE html><html><title>Export</title><style>td{}</style><h1>Bills</h1>${TABLE}</html>`],
  ['in UTF-16', Buffer.from(`\ufeff${TABLE}`, 'utf16le')],
  [
    'in the encoding that it declares',
    Buffer.from(`<meta charset="iso-8859-1">${TABLE.replace('€', '\x80')}`, 'latin1'),
  ],
])('an HTML table %s is read', async (_, content) => {
  expect(await read(content)).toMatchObject(EXPECTED)
})

test('HTML may be one long line, with a table for each page', async () => {
  const page = `<table><tr><th>name</th><th>n</th></tr>${'<tr><td>Žofie Nováková</td><td>1</td></tr>'.repeat(13_000)}</table>`
  expect((await read(page + page)).values).toHaveLength(26_000)
})

test.each([
  ['an error page', `<html><title>HTTP Error 404.0 - Not Found</title>${TABLE}</html>`, 'web page'],
  ['an error laid out as a table', TABLE.replace('Bills', 'Access denied'), 'web page'],
  ['a sign-in page', `<html><input type="password">${TABLE}</html>`, 'web page'],
  ["a portal's page", `<html><a href="/">Home</a>${TABLE}</html>`, 'web page'],
  ['a table that is cut off', TABLE.slice(0, -8), 'cut off'],
  ['a cell a million columns wide', TABLE.replace('colspan=3', 'colspan=1000000'), 'too many cells'],
  ['tags without end', '<div>'.repeat(1000), 'nest too deeply'],
  ['a workbook that is cut off', '<?xml version="1.0"?><Workbook><Worksheet>', 'cut off'],
  ['a workbook with entities', '<!DOCTYPE a [<!ENTITY b "c">]><Workbook>&b;</Workbook>', 'entities'],
])('%s is refused', async (_, content, cause) => {
  await expect(read(content)).rejects.toMatchObject({ status: 422, message: expect.stringContaining(cause) })
})

test("Excel 2003's XML is read, with its sheets, gaps, dates and codes", async () => {
  const book = utils.book_new(utils.aoa_to_sheet([['Cover']]), 'About')
  const rows = [
    ['code', 'note', 'date', 'amount'],
    [{ t: 'n', v: 7, z: '000' }, null, { t: 'd', v: new Date('2020-01-31') }, 1.234],
    [],
    ['010', 'Žluť & <syn>', null, -5],
  ]
  utils.book_append_sheet(book, utils.aoa_to_sheet(rows, { UTC: true, cellDates: true }), 'Data')
  expect(await read(write(book, { bookType: 'xlml', type: 'buffer' }))).toMatchObject({
    name: 'Data',
    values: [
      ['007', '', '2020-01-31', '1.234'],
      ['010', 'Žluť & <syn>', '', '-5'],
    ],
  })
})
