import { isAscii } from 'node:buffer'
import iconv from 'iconv-lite'
import { chardet } from 'jschardet'
import { Problem } from '@/lib/platform/problem'

/** A file that can be read more than once, in chunks of about a mebibyte. */
export type Bytes = () => AsyncIterable<Buffer>

export const unreadable = (reason: string) => new Problem(422, reason)

/** Judged on the first chunk that is not plain ASCII, since ASCII tells nothing. */
export async function detectEncoding(bytes: Bytes): Promise<string> {
  let sample: Buffer | undefined
  for await (const chunk of bytes()) {
    sample = chunk
    if (!isAscii(chunk)) break
  }
  if (!sample) throw unreadable('The file is empty.')
  const { encoding, mimeType } = chardet.detect(sample, { maxBytes: sample.length })
  const name = encoding?.replace(/-SIG$/i, '')
  if (name && iconv.encodingExists(name)) return name
  throw unreadable(
    `The file is not text (it looks like ${name ?? mimeType}). Save it as tab-separated UTF-8 text.`,
  )
}

const MAX_LINE_LENGTH = 1_000_000

/** The file's lines, many at a time. CRLF, LF and CR all end a line, even within one file. */
export async function* readLines(bytes: Bytes, encoding: string): AsyncGenerator<string[]> {
  const decoder = iconv.getDecoder(encoding)
  let rest = ''
  let count = 0
  for await (const chunk of bytes()) {
    const text = rest + decoder.write(chunk)
    // A CR at the very end may be the first half of a CRLF.
    const held = text.endsWith('\r') ? '\r' : ''
    const lines = splitLines(held ? text.slice(0, -1) : text)
    const long = lines.findIndex(({ length }) => length > MAX_LINE_LENGTH)
    if (long >= 0) {
      throw unreadable(
        `Line ${count + long + 1} is longer than 1,000,000 characters. Check that the file is a table, with one row to a line.`,
      )
    }
    rest = lines.pop() + held
    count += lines.length
    yield lines
  }
  yield splitLines(rest + (decoder.end() ?? ''))
}

const splitLines = (text: string) => text.split(text.includes('\r') ? /\r\n|\r|\n/ : '\n')
