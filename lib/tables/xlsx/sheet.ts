import { isBlank, MAX_COLUMNS, type Row } from '@/lib/tables/table'
import { type Archive, MIB, type XmlListener } from './archive'
import { type ShowNumber, showPlain } from './number-formats'

export interface Book {
  archive: Archive
  strings: string[]
  styles: ShowNumber[]
}

/** Gathers the text of a cell or a shared string, without formulas and phonetic guides. */
class TextGatherer {
  private gathered = ''
  private isOpen = false
  private inGuide = false

  open(name: string): void {
    if (name === 'rPh') this.inGuide = true
    this.isOpen = !this.inGuide && (name === 't' || name === 'v')
  }

  readonly text = (text: string) => {
    if (this.isOpen) this.gathered += text
  }

  close(name: string): void {
    if (name === 'rPh') this.inGuide = false
    this.isOpen = false
  }

  take(): string {
    const text = this.gathered
    this.gathered = ''
    return text.includes('_x')
      ? text.replace(/_x([0-9a-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
      : text
  }
}

export async function readSharedStrings(archive: Archive, part: string): Promise<string[]> {
  const strings: string[] = []
  const gatherer = new TextGatherer()
  await archive.parseWhole(part, 256 * MIB, {
    open: (name) => gatherer.open(name),
    text: gatherer.text,
    close: (name) => (name === 'si' ? strings.push(gatherer.take()) : gatherer.close(name)),
  })
  return strings
}

/** The rows that are not blank, every cell as text. */
export async function* readSheet(book: Book, part: string): AsyncGenerator<Row[]> {
  const gatherer = new TextGatherer()
  const rows: Row[] = []
  let row: Row = { line: 0, cells: [] }
  let cell: Record<string, string> = {}
  let column = -1
  const listener: XmlListener = {
    open(name, attributes) {
      if (name === 'c') cell = attributes
      else if (name !== 'row') gatherer.open(name)
      else {
        row = { line: Number(attributes.r) || row.line + 1, cells: [] }
        column = -1
      }
    },
    text: gatherer.text,
    close(name) {
      if (name === 'c') {
        column = cell.r ? columnOf(cell.r) : column + 1
        if (column < 0 || column >= MAX_COLUMNS) throw new Error(`there is no cell ${cell.r}`)
        const text = cellText(book, cell, gatherer.take())
        if (!text) return
        while (row.cells.length < column) row.cells.push('')
        row.cells[column] = text
      } else if (name !== 'row') gatherer.close(name)
      else if (!isBlank(row.cells)) rows.push(row)
    },
  }
  for await (const _ of book.archive.parse(part, 4096 * MIB, listener)) yield rows.splice(0)
}

/** From a reference such as AB12, counting from 0. */
function columnOf(reference: string): number {
  let column = 0
  for (let at = 0; reference.charCodeAt(at) >= 65; at++)
    column = column * 26 + (reference.charCodeAt(at) & 31)
  return column - 1
}

function cellText(
  { strings, styles }: Book,
  { t: type = 'n', s: style }: Record<string, string>,
  value: string,
) {
  if (value === '') return ''
  if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE'
  if (type === 's') {
    const text = strings[Number(value)]
    if (text === undefined) throw new Error(`text ${value} is missing`)
    return text
  }
  // Whole numbers past 15 digits would be rounded on the way through a float.
  if (type !== 'n' || /^\d{16,}$/.test(value) || Number.isNaN(Number(value))) return value
  return (styles[Number(style ?? 0)] ?? showPlain)(Number(value))
}
