import { createHash, randomUUID } from 'node:crypto'
import { prepared, type Sql } from './postgres'
import { Problem } from './problem'

const CHUNK_BYTES = 1024 * 1024

const insertChunk = prepared(
  'insert-chunk',
  'INSERT INTO file_chunk (file_id, position, data) VALUES ($1, $2, $3)',
)
const selectChunk = prepared<{ data: Buffer }>(
  'select-chunk',
  'SELECT data FROM file_chunk WHERE file_id = $1 AND position = $2',
)

/** Streams a file into PostgreSQL and returns its id. A failure leaves nothing behind. */
export async function storeFile(sql: Sql, source: AsyncIterable<Buffer>, maxBytes: number): Promise<string> {
  const id = randomUUID()
  const hash = createHash('sha256')
  let size = 0
  let position = 0
  await sql.query('INSERT INTO stored_file (id) VALUES ($1)', [id])
  try {
    for await (const chunk of inChunks(source)) {
      size += chunk.length
      if (size > maxBytes) throw fileTooLarge(maxBytes)
      hash.update(chunk)
      await insertChunk(sql, id, position++, chunk)
    }
    await sql.query('UPDATE stored_file SET size = $2, sha256 = $3 WHERE id = $1', [
      id,
      size,
      hash.digest('hex'),
    ])
    return id
  } catch (error) {
    await deleteFile(sql, id)
    throw error
  }
}

export const fileTooLarge = (maxBytes: number) =>
  new Problem(413, `The file is larger than ${maxBytes / 1024 / 1024} MiB. Split it and upload the parts.`)

async function* inChunks(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = []
  let bytes = 0
  for await (const piece of source) {
    pieces.push(piece)
    bytes += piece.length
    if (bytes < CHUNK_BYTES) continue
    yield Buffer.concat(pieces)
    pieces = []
    bytes = 0
  }
  if (bytes > 0) yield Buffer.concat(pieces)
}

export async function* readFile(sql: Sql, id: string): AsyncGenerator<Buffer> {
  for (let position = 0; ; position++) {
    const [chunk] = await selectChunk(sql, id, position)
    if (!chunk) return
    yield chunk.data
  }
}

export async function deleteFile(sql: Sql, id: string): Promise<void> {
  await sql.query('DELETE FROM stored_file WHERE id = $1', [id])
}

/** Removes what a process that was killed mid-upload left. */
export async function sweepUnfinishedFiles(sql: Sql): Promise<void> {
  await sql.query(`DELETE FROM stored_file WHERE sha256 IS NULL AND created_at < now() - interval '1 day'`)
}
