import { prepared, type Sql } from '@/lib/platform/postgres'
import { unaccented } from '@/lib/sources/kbart/reading/dates'

export const CHANGE_KINDS = ['added', 'removed', 'changed'] as const
export type ChangeKind = (typeof CHANGE_KINDS)[number]
export type BlockKind = 'rows' | 'findings' | ChangeKind

/** The blocks that one reading of an upload wrote. A worker that lost its lease writes to another. */
export interface Shelf {
  id: string
  epoch: number
}

const BLOCK_LENGTH = 256 * 1024

const insertBlock = prepared(
  'insert-kbart-block',
  'INSERT INTO kbart_block (upload_id, epoch, kind, start, count, data, keys) VALUES ($1, $2, $3, $4, $5, $6, $7)',
)
const selectBlock = prepared<{ data: string }>(
  'select-kbart-block',
  'SELECT data FROM kbart_block WHERE upload_id = $1 AND epoch = $2 AND kind = $3 AND start = $4',
)

/** Stores lines by the thousand: a table row for each title would cost more than reading the file. */
export class BlockWriter {
  count = 0
  private lines: string[] = []
  private keys: string[] = []
  private length = 0
  private writing: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly sql: Sql,
    private readonly shelf: Shelf,
    private readonly kind: BlockKind,
  ) {}

  /** Returns whether it is time to `flush`. */
  add(line: string, searchKey = ''): boolean {
    this.lines.push(line)
    this.keys.push(searchKey)
    this.length += line.length
    this.count++
    return this.length >= BLOCK_LENGTH
  }

  /** Returns while the block is still being written. */
  async flush(): Promise<void> {
    const { sql, shelf, kind, lines, keys } = this
    if (lines.length === 0) return
    const block = [this.count - lines.length, lines.length, lines.join('\n'), unaccented(keys.join('\n'))]
    this.lines = []
    this.keys = []
    this.length = 0
    await this.writing
    this.writing = insertBlock(sql, shelf.id, shelf.epoch, kind, ...block)
    // A failure is thrown by the next call; until then it must not count as unhandled.
    this.writing.catch(() => {})
  }

  async finish(): Promise<void> {
    await this.flush()
    await this.writing
  }
}

/** The lines, a block at a time. The next block is fetched while the caller works on this one. */
export async function* readBlocks(sql: Sql, { id, epoch }: Shelf, kind: BlockKind): AsyncGenerator<string[]> {
  let start = 0
  let [block] = await selectBlock(sql, id, epoch, kind, start)
  while (block) {
    const lines = block.data.split('\n')
    start += lines.length
    const next = selectBlock(sql, id, epoch, kind, start)
    next.catch(() => {})
    yield lines
    ;[block] = await next
  }
}

export async function dropBlocks(sql: Sql, { id, epoch }: Shelf, kinds: readonly BlockKind[]): Promise<void> {
  await sql.query('DELETE FROM kbart_block WHERE upload_id = $1 AND epoch = $2 AND kind = ANY($3)', [
    id,
    epoch,
    kinds,
  ])
}

/** Removes what no longer counts: the blocks of abandoned readings, and the files of finished uploads. */
export async function tidyUploads(sql: Sql): Promise<void> {
  await sql.query(
    `WITH untidy AS (
       SELECT id, kept_epoch, status, file_id FROM kbart_upload
       WHERE status <> 'checking' AND (file_id IS NOT NULL OR finished_at > now() - interval '1 hour')
     ), blocks AS (
       DELETE FROM kbart_block b USING untidy u
       WHERE b.upload_id = u.id AND (b.epoch <> u.kept_epoch OR (u.status = 'refused' AND b.kind <> 'findings'))
     )
     DELETE FROM stored_file WHERE id IN (SELECT file_id FROM untidy WHERE status <> 'held')`,
  )
}
