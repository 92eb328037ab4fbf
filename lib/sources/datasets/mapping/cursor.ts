import { createHash } from 'node:crypto'
import type { DataRow } from '@/lib/tables/data-sheet'
import type { Cursors } from './outcome'

/** Follows one sheet of an incremental instance, and tells whether the rows read last time are as they were. */
export class SheetCursor {
  private readonly hash = createHash('sha1')
  private lastRow = 0
  private digestAtCursor: string | undefined

  /** `mapping` is any text that changes when the mapping does. */
  constructor(
    private readonly before: Cursors[string] | undefined,
    mapping: string,
  ) {
    this.hash.update(mapping)
  }

  /** The last row that an earlier run read. */
  get start(): number {
    return this.before?.row ?? 0
  }

  see({ row, cells, setAside }: DataRow): void {
    // A total at the bottom moves and changes as the sheet grows.
    if (setAside) return
    if (row > this.start) this.digestAtCursor ??= this.digest()
    this.hash.update(`${row}\0${cells.map(({ text }) => text).join('\0')}\n`)
    this.lastRow = row
  }

  get isIntact(): boolean {
    return !this.before || (this.digestAtCursor ?? this.digest()) === this.before.digest
  }

  get next(): Cursors[string] {
    return { row: this.lastRow, digest: this.digest() }
  }

  private digest = () => this.hash.copy().digest('hex')
}
