import { isUtf8 } from 'node:buffer'
import iconv from 'iconv-lite'
import { firstBytes } from './bytes'
import { type Bytes, type Form, unreadable } from './table'

/**
 * Stands for bytes that the encoding cannot decode. It is half a surrogate pair, so it differs
 * from a U+FFFD that the file really holds, and a cell with it is not `isWellFormed()`.
 */
const UNDECODABLE = '\udbff'

const SAMPLE_BYTES = 16 * 1024
const FEW_CELLS = 5
// Small enough for the rows made from it to die young, and for the event loop to turn.
const SLICE_BYTES = 64 * 1024
const MAX_LINE_LENGTH = 1_000_000
const NOT_ASCII = /[^\0-\x7f]/

export async function detectEncoding(
  bytes: Bytes,
  given?: string,
): Promise<Pick<Form, 'guessedFrom'> & { encoding: string }> {
  if (given) {
    if (iconv.encodingExists(given)) return { encoding: given }
    throw unreadable(`"${given}" is not an encoding. Use a name such as utf-8 or windows-1252.`)
  }
  const opening = await firstBytes(bytes, SAMPLE_BYTES)
  // UTF-16, UTF-32 and binary files are full of zeros.
  const isWide = opening.filter((byte) => byte === 0).length * 20 > opening.length
  const cells = isWide ? [opening] : await cellsBeyondAscii(bytes)
  // A vote, so that one stray byte spoils its own row and not every accent in the file.
  if (!isWide && cells.filter((cell) => isUtf8(cell)).length * 2 >= cells.length) return { encoding: 'utf-8' }

  const { chardet } = await import('jschardet')
  const sample = Buffer.concat(cells)
  const { MODERN_WEB, LEGACY_MAC, DOS } = chardet.EncodingEra
  // On a few words DOS wins by chance, and Mac Roman takes Windows's quotes and dashes for letters.
  const ofFewWords = sample.every((byte) => byte < 0x80 || (byte >= 0x91 && byte <= 0x97)) ? 0 : LEGACY_MAC
  const encodingEra = MODERN_WEB | (cells.length < FEW_CELLS ? ofFewWords : LEGACY_MAC | DOS)
  const detected = chardet.detect(sample, { maxBytes: sample.length, encodingEra })
  const encoding = detected.encoding?.toLowerCase().replace(/-sig$/, '')
  if (!encoding || !iconv.encodingExists(encoding))
    throw unreadable('The file is not text. Save the table as tab-separated UTF-8 text or as .xlsx.')
  // chardet names UTF-16 without its byte order when there is a mark, which begins with 0xfe for big-endian.
  if (isWide)
    return { encoding: encoding === 'utf-16' ? `utf-16${opening[0] === 0xfe ? 'be' : 'le'}` : encoding }
  const guessedFrom = iconv.decode(cells[0] as Buffer, encoding).match(/.{0,30}[^\0-\x7f].{0,30}/)?.[0]
  return { encoding, guessedFrom: guessedFrom?.trim() }
}

/** ASCII tells nothing about an encoding, and a table is mostly ASCII. */
async function cellsBeyondAscii(bytes: Bytes): Promise<Buffer[]> {
  const cells: Buffer[] = []
  let size = 0
  for await (const lines of readLines(bytes, 'binary')) {
    for (const line of lines) {
      if (!NOT_ASCII.test(line)) continue
      for (const cell of line.split(/[\t,;]/)) {
        if (!NOT_ASCII.test(cell)) continue
        cells.push(Buffer.from(`${cell}\n`, 'binary'))
        size += cell.length
        if (size >= SAMPLE_BYTES) return cells
      }
    }
  }
  return cells
}

export async function* readText(
  bytes: Bytes,
  encoding: string,
  onProgress?: (share: number) => void,
): AsyncGenerator<string> {
  const decoder = iconv.getDecoder(encoding)
  const isUnicode = /^utf/i.test(encoding)
  // The bytes that a Windows code page leaves unassigned come out as control characters.
  const failure = isUnicode || encoding === 'binary' ? '\ufffd' : /[\x80-\x9f\ufffd]/
  const literal = iconv.encode('\ufffd', isUnicode ? encoding : 'utf-8', { addBOM: false })
  // A U+FFFD of the file's own may begin in the slice before.
  let before: Buffer = Buffer.alloc(0)
  let size = 0
  for await (const chunk of bytes.read()) {
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      const slice = chunk.subarray(at, at + SLICE_BYTES)
      size += slice.length
      onProgress?.(size / bytes.size)
      const text = decoder.write(slice)
      const pieces = text.split(failure)
      const isFaithful =
        pieces.length === 1 ||
        (isUnicode && occurrences(literal, Buffer.concat([before, slice])) >= pieces.length - 1)
      yield isFaithful ? text : pieces.join(UNDECODABLE)
      before = Buffer.concat([before, slice.subarray(-literal.length)]).subarray(1 - literal.length)
    }
  }
  yield (decoder.end() ?? '').replaceAll('\ufffd', UNDECODABLE)
}

function occurrences(part: Uint8Array, whole: Buffer): number {
  let count = 0
  for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + part.length)) count++
  return count
}

/** The file's lines, many at a time. CRLF, LF and CR all end a line, even within one file. */
export async function* readLines(
  bytes: Bytes,
  encoding: string,
  onProgress?: (share: number) => void,
): AsyncGenerator<string[]> {
  let rest = ''
  let count = 0
  let endedInCr = false
  for await (const piece of readText(bytes, encoding, onProgress)) {
    if (!piece) continue
    const text = endedInCr && piece[0] === '\n' ? piece.slice(1) : piece
    endedInCr = piece.endsWith('\r')
    const lines = text.split(text.includes('\r') ? /\r\n|\r|\n/ : '\n')
    lines[0] = rest + lines[0]
    if (lines[0].length > MAX_LINE_LENGTH) {
      throw unreadable(
        `Line ${count + 1} is longer than 1,000,000 characters. Check that the file is a table, with one row to a line.`,
      )
    }
    rest = lines.pop() as string
    count += lines.length
    yield lines
  }
  if (rest) yield [rest]
}
