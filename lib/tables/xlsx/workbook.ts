import path from 'node:path'
import {
  type Bytes,
  firstItems,
  pickHeader,
  ROWS_SEARCHED_FOR_HEADER,
  type Table,
  type TableOptions,
  unreadable,
} from '@/lib/tables/table'
import { Archive, localName, MIB } from './archive'
import { readStyles } from './number-formats'
import { type Book, readSharedStrings, readSheet } from './sheet'

const WORKBOOK = 'xl/workbook.xml'

interface Sheet {
  name: string
  part: string
  hidden: boolean
}

/** Opens the one sheet of an .xlsx that has the header, or the sheet that is asked for. */
export async function openWorkbook(bytes: Bytes, options: TableOptions): Promise<Table | undefined> {
  const { book, sheets } = await readBook(await Archive.open(bytes))
  const chosen = sheets.filter(({ name, hidden }) => (options.sheet ? name === options.sheet : !hidden))
  if (chosen.length === 0 && options.sheet)
    throw unreadable(
      `There is no sheet "${options.sheet}". Choose from: ${sheets.map(({ name }) => name).join(', ')}.`,
    )

  const tables: Table[] = []
  const empty: Table[] = []
  for (const { name, part } of chosen) {
    const top = await firstItems(readSheet(book, part), ROWS_SEARCHED_FOR_HEADER + 1)
    const header = pickHeader(top.slice(0, ROWS_SEARCHED_FOR_HEADER), options)
    if (!header) continue
    const table: Table = {
      form: { sheet: name, blankRows: 0, quotedRows: 0 },
      above: top.filter(({ line }) => line < header.line),
      header,
      async *rows() {
        for await (const rows of readSheet(book, part)) yield rows.filter(({ line }) => line > header.line)
      },
    }
    if (header === top.at(-1)) empty.push(table)
    else tables.push(table)
  }
  if (tables.length <= 1) return tables[0] ?? empty[0]
  const names = tables.map(({ form }) => `"${form.sheet}"`).join(', ')
  throw unreadable(`Several sheets hold such a table: ${names}. Name one as the sheet to read, or join them.`)
}

async function readBook(archive: Archive): Promise<{ book: Book; sheets: Sheet[] }> {
  if (!archive.has(WORKBOOK)) {
    throw unreadable(
      'The file is a zip archive, and not an .xlsx workbook. Unpack it, or save the table as tab-separated text or as .xlsx.',
    )
  }
  // Each part, by the id and by the kind of its relationship to the workbook.
  const parts = new Map<string | undefined, string>()
  await archive.parseWhole('xl/_rels/workbook.xml.rels', 4 * MIB, {
    open(_, { Id, Type = '', Target }) {
      if (!Target) return
      const part = path.posix.resolve('/xl', Target).slice(1)
      parts.set(Id, part).set(path.posix.basename(Type), part)
    },
  })

  const sheets: Sheet[] = []
  let from1904 = false
  await archive.parseWhole(WORKBOOK, 16 * MIB, {
    open(tag, attributes) {
      if (tag === 'workbookPr') from1904 ||= ['1', 'true'].includes(attributes.date1904 ?? '')
      if (tag !== 'sheet') return
      const { name = '', state = 'visible' } = attributes
      const part = parts.get(Object.entries(attributes).find(([key]) => localName(key) === 'id')?.[1])
      if (part) sheets.push({ name, part, hidden: state !== 'visible' })
    },
  })
  const strings = await readSharedStrings(archive, parts.get('sharedStrings') ?? '')
  const styles = await readStyles(archive, parts.get('styles') ?? '', from1904)
  return { book: { archive, strings, styles }, sheets }
}
