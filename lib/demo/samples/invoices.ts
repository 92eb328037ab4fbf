import { utils, write } from '@e965/xlsx'

const SUPPLIERS = ['Oak & Elm Timber', 'Lowland Ironworks', 'Stonecutters Guild', 'Riverbank Haulage']
const ITEMS = ['Paddle boards', 'Axle grease', 'Sluice gate repair', 'Millstone dressing', 'Dredging']
const INVOICES = 60

/** As an office would save it: a title above the header, invoices of several rows, and a total. */
export function invoiceWorkbook(): Buffer {
  const rows = Array.from({ length: INVOICES }, (_, at) => at + 1).flatMap((number) =>
    Array.from({ length: number % 4 === 0 ? 2 : 1 }, (_, line) => [
      `INV-${1000 + number}`,
      new Date(Date.UTC(2026, 0, 4 + number * 3)).toISOString().slice(0, 10),
      SUPPLIERS[number % SUPPLIERS.length],
      ITEMS[(number + line) % ITEMS.length],
      number % 20 === 7 ? 'cancelled' : 'paid',
      (12_000 + ((number * 7_919 + line * 3_571) % 90_000)) / 100,
    ]),
  )
  const total = rows.reduce((cents, row) => cents + Math.round(Number(row.at(-1)) * 100), 0) / 100
  const sheet = utils.aoa_to_sheet([
    ['Invoices of the Waterways Office, 2026'],
    [],
    ['Invoice no.', 'Issued', 'Supplier', 'Item', 'Status', 'Amount'],
    ...rows,
    ['Total', null, null, null, null, total],
  ])
  return write(utils.book_new(sheet, 'Invoices'), { type: 'buffer', bookType: 'xlsx' })
}

export const INVOICE_MAPPING = {
  sheets: [
    {
      name: 'Invoices',
      filters: [{ column: 'Status', equals: 'cancelled', not: true }],
      retriever: { fields: ['number'] },
      properties: [
        { name: 'number', column: 'Invoice no.', required: true },
        { name: 'issued', convert: 'date', column: 'Issued' },
        { name: 'supplier', column: 'Supplier' },
        { name: 'items', convert: 'append', column: 'Item' },
        { name: 'amount', convert: 'sum', column: 'Amount' },
        { name: 'currency', value: 'EUR' },
      ],
    },
  ],
}
