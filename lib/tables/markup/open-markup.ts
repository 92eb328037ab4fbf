import iconv from 'iconv-lite'
import type { Bytes } from '@/lib/tables/table'
import { detectEncoding } from '@/lib/tables/text'
import { openHtml } from './html'
import { Markup } from './markup'
import { openSpreadsheetXml } from './spreadsheet-xml'

const DECLARED_ENCODING = /(?:charset|encoding)=["']?([\w-]+)/i
const [TAG_END, NEWLINE] = [0x3e, 0x0a]

/** The HTML tables and Excel 2003 XML that portals export as .xls. Other markup gives nothing. */
export async function openMarkup(bytes: Bytes, opening: string, given?: string) {
  // Markup is often one long line.
  const inLines: Bytes = {
    size: bytes.size,
    async *read(start, end) {
      for await (const chunk of bytes.read(start, end))
        yield chunk.map((byte) => (byte === TAG_END ? NEWLINE : byte)) as Buffer
    },
  }
  let form = await detectEncoding(inLines, given)
  const declared = DECLARED_ENCODING.exec(opening)?.[1]?.toLowerCase() ?? ''
  if (form.guessedFrom && !declared.startsWith('utf') && iconv.encodingExists(declared))
    form = { encoding: declared === 'iso-8859-1' ? 'windows-1252' : declared }
  const markup = new Markup(bytes, form.encoding)
  if (/<(\w+:)?Workbook[\s>]/.test(opening))
    return { format: 'xls' as const, sheets: await openSpreadsheetXml(markup) }
  const sheet = await openHtml(markup)
  return sheet && { format: 'html' as const, sheets: [sheet], ...form }
}
