import { Readable } from 'node:stream'
import { SaxesParser } from 'saxes'
import yauzl from 'yauzl'
import { messageOf } from '@/lib/platform/problem'
import { type Bytes, unreadable } from '@/lib/tables/table'

const MAX_ENTRIES = 10_000
const MAX_TEXT_WITHOUT_TAG = 4_000_000
const MAX_DEPTH = 100
export const MIB = 1024 * 1024

/** Names come without their namespace prefix. */
export interface XmlListener {
  open?(name: string, attributes: Record<string, string>): void
  text?(text: string): void
  close?(name: string): void
}

class RangeReader extends yauzl.RandomAccessReader {
  /** A failure to fetch the bytes, which says nothing about the archive. */
  failure: unknown

  constructor(private readonly bytes: Bytes) {
    super()
  }

  override _readStreamForRange(start: number, end: number) {
    return Readable.from(this.bytes.read(start, end), { objectMode: false }).on('error', (error) => {
      if (error.name !== 'AbortError') this.failure = error
    })
  }

  blame(error: unknown): unknown {
    const reason = `The file is a damaged zip archive or workbook (${messageOf(error)}). Save or download it again.`
    return this.failure ?? unreadable(reason)
  }
}

/** A zip archive of XML parts. */
export class Archive {
  private constructor(
    private readonly reader: RangeReader,
    private readonly zip: yauzl.ZipFile,
    private readonly entries: Map<string, yauzl.Entry>,
  ) {}

  static async open(bytes: Bytes): Promise<Archive> {
    const reader = new RangeReader(bytes)
    try {
      const zip = await yauzl.fromRandomAccessReaderPromise(reader, bytes.size, { autoClose: false })
      const entries = new Map<string, yauzl.Entry>()
      if (zip.entryCount <= MAX_ENTRIES)
        for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry)
      return new Archive(reader, zip, entries)
    } catch (error) {
      throw reader.blame(error)
    }
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase())
  }

  /** Feeds a part to `listener`, and pauses after each piece. A part that is absent is empty. */
  async *parse(part: string, maxBytes: number, listener: XmlListener): AsyncGenerator<void> {
    const entry = this.entries.get(part.toLowerCase())
    if (!entry) return
    // yauzl fails a stream that outgrows the size that its entry states.
    if (entry.uncompressedSize > maxBytes)
      throw unreadable(
        `The workbook's ${part} unpacks to over ${maxBytes / MIB} MiB. Save it as tab-separated text.`,
      )

    const parser = new SaxesParser({ position: false, xmlns: false })
    let sinceTag = 0
    let depth = 0
    parser.on('opentag', ({ name, attributes }) => {
      sinceTag = 0
      if (++depth > MAX_DEPTH) throw new Error('its XML nests too deeply')
      listener.open?.(localName(name), attributes)
    })
    parser.on('closetag', ({ name }) => {
      depth--
      listener.close?.(localName(name))
    })
    for (const event of ['text', 'cdata'] as const) parser.on(event, (text) => listener.text?.(text))
    try {
      const decoder = new TextDecoder('utf-8', { fatal: true })
      for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
        sinceTag += chunk.length
        if (sinceTag > MAX_TEXT_WITHOUT_TAG) throw new Error('a cell has no end')
        parser.write(decoder.decode(chunk, { stream: true }))
        yield
      }
      parser.close()
    } catch (error) {
      throw this.reader.blame(error)
    }
  }

  async parseWhole(part: string, maxBytes: number, listener: XmlListener): Promise<void> {
    for await (const _ of this.parse(part, maxBytes, listener));
  }
}

export const localName = (name: string) => name.slice(name.indexOf(':') + 1)
