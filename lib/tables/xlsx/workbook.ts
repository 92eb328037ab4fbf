import path from 'node:path'
import { type Archive, localName } from '@/lib/tables/archive'
import {
  builtInFormat,
  type FormatOptions,
  type NumberFormat,
  numberFormat,
} from '@/lib/tables/number-formats'
import { MIB, type Sheet, type WorkbookOptions } from '@/lib/tables/table'
import { readSharedStrings } from './shared-strings'
import { readSheet } from './sheet'

export const WORKBOOK = 'xl/workbook.xml'

export async function openXlsx(archive: Archive, options: WorkbookOptions): Promise<Sheet[]> {
  // Each part, by the id and by the kind of its relationship to the workbook.
  const parts = new Map<string | undefined, string>()
  await archive.parseWhole('xl/_rels/workbook.xml.rels', 4 * MIB, {
    open(_, { Id, Type = '', Target }) {
      if (!Target) return
      const part = path.posix.resolve('/xl', Target).slice(1)
      parts.set(Id, part).set(path.posix.basename(Type), part)
    },
  })

  const sheets: { name: string; part: string; hidden: boolean }[] = []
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
  const styles = await readStyles(archive, parts.get('styles') ?? '', { ...options, from1904 })
  return sheets.map(({ part, ...sheet }) => ({
    ...sheet,
    rows: (onProgress) => readSheet({ archive, strings, styles }, part, onProgress),
  }))
}

/** The number format of each cell style. */
async function readStyles(archive: Archive, part: string, options: FormatOptions): Promise<NumberFormat[]> {
  const codes = new Map<string | undefined, string | undefined>()
  const styles: NumberFormat[] = []
  let inCellStyles = false
  await archive.parseWhole(part, 32 * MIB, {
    open(name, { numFmtId, formatCode }) {
      if (name === 'numFmt') codes.set(numFmtId, formatCode?.slice(0, 255))
      else if (name === 'cellXfs') inCellStyles = true
      else if (name === 'xf' && inCellStyles)
        styles.push(numberFormat(codes.get(numFmtId) ?? builtInFormat(Number(numFmtId)), options))
    },
    close(name) {
      if (name === 'cellXfs') inCellStyles = false
    },
  })
  return styles
}
