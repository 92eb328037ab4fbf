import { serialToIso } from '@/lib/tables/serial-date'
import { type Archive, MIB } from './archive'

export type ShowNumber = (value: number) => string

/** Of the formats that a workbook may use without defining them, those of dates. */
function builtInFormat(id: number): string {
  if (id === 17) return 'mmm-yy'
  const isDate =
    (id >= 14 && id <= 16) || id === 22 || (id >= 27 && id <= 31) || id === 36 || (id >= 50 && id <= 58)
  return isDate ? 'yyyy-mm-dd' : ''
}

/** A spreadsheet keeps 15 digits; what follows is the noise of binary fractions. */
export const showPlain: ShowNumber = (value) =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(15)))

/** Dates come out in ISO form, as exact as the sheet shows them. Masks such as 0000-0000 keep their zeros. */
function showAs(format: string, from1904: boolean): ShowNumber {
  const mask = format.replace(/[\\"]/g, '')
  if (/^0[0-]*0$/.test(mask)) {
    const places = mask.replaceAll('-', '').length
    return (value) => {
      const digits = [...String(value).padStart(places, '0')]
      if (!Number.isInteger(value) || value < 0 || digits.length > places) return showPlain(value)
      return mask.replace(/0/g, () => digits.shift() as string)
    }
  }
  const letters = format.replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, '').toLowerCase()
  if (!/[dy]/.test(letters)) return showPlain
  const length = letters.includes('d') ? 19 : letters.includes('m') ? 7 : 4
  return (value) =>
    serialToIso(value, from1904)?.slice(0, length).replace('T00:00:00', '') ?? showPlain(value)
}

/** How a number is shown under each cell style. */
export async function readStyles(archive: Archive, part: string, from1904: boolean): Promise<ShowNumber[]> {
  const formats = new Map<string | undefined, string | undefined>()
  const styles: ShowNumber[] = []
  let inCellStyles = false
  await archive.parseWhole(part, 32 * MIB, {
    open(name, { numFmtId, formatCode }) {
      if (name === 'numFmt') formats.set(numFmtId, formatCode?.slice(0, 255))
      else if (name === 'cellXfs') inCellStyles = true
      else if (name === 'xf' && inCellStyles)
        styles.push(showAs(formats.get(numFmtId) ?? builtInFormat(Number(numFmtId)), from1904))
    },
    close(name) {
      if (name === 'cellXfs') inCellStyles = false
    },
  })
  return styles
}
