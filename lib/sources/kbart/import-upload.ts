import { hash } from 'node:crypto'
import type pg from 'pg'
import { MAX_KEY_BYTES, MAX_MESSAGE_BYTES, type NewMessage } from '@/lib/log/message'
import { Stage } from '@/lib/log/stage'
import { ensureTopic } from '@/lib/log/topics'
import { transaction } from '@/lib/platform/postgres'
import { Problem } from '@/lib/platform/problem'
import { readFile } from '@/lib/platform/stored-files'
import type { Row } from '@/lib/tables/table'
import { unreadable } from '@/lib/tables/text'
import { KbartFile, noDataRows, type RowFault } from './read-file'
import { type ClaimedUpload, finishUpload, type Verdict } from './upload-lease'

const KEPT_FAULTS = 1_000

/**
 * Reads the file twice: to check and count its rows, since every message carries the total, and
 * then to publish them. The messages and the upload's status commit together, so a worker that is
 * killed leaves nothing published, and the next starts again.
 */
export async function importUpload(
  pool: pg.Pool,
  upload: ClaimedUpload,
  onProgress: (share: number) => void,
) {
  let pass = { from: 0, share: 0 }
  async function* bytes() {
    let read = 0
    for await (const chunk of readFile(pool, upload.fileId)) {
      yield chunk
      read += chunk.length
      onProgress(pass.from + (pass.share * read) / upload.size)
    }
  }

  try {
    const file = await KbartFile.open(bytes)
    pass = { from: 0, share: 0.25 }
    const verdict = await check(file, upload.force)
    pass = { from: 0.25, share: 0.75 }
    if (verdict.status === 'published') await publish(pool, upload, file, verdict)
    else await finishUpload(pool, upload, verdict)
  } catch (error) {
    if (!(error instanceof Problem)) throw error
    await finishUpload(pool, upload, { status: 'refused', reason: error.message })
  }
}

type Checked = Verdict & { read: number; rejected: number }

async function check(file: KbartFile, force: boolean): Promise<Checked> {
  const faults: RowFault[] = []
  let read = 0
  let rejected = 0
  for await (const rows of file.rows()) {
    read += rows.length
    for (const row of rows) {
      const fault = file.faultOf(row)
      if (fault && rejected++ < KEPT_FAULTS) faults.push(fault)
    }
  }
  if (read === 0) throw noDataRows()
  const counts = { read, rejected, faults }
  if (rejected === read)
    return { ...counts, status: 'refused', reason: 'No row fits the columns of the header.' }
  if (rejected === 0 || force) return { ...counts, status: 'published' }
  const some = rejected === 1 ? '1 row does' : `${rejected.toLocaleString('en')} rows do`
  const reason = `${some} not fit the columns, so nothing was published. Upload a corrected file, or publish the sound rows anyway.`
  return { ...counts, status: 'held', reason }
}

async function publish(
  pool: pg.Pool,
  upload: ClaimedUpload,
  file: KbartFile,
  verdict: Checked,
): Promise<void> {
  const toMessage = messageMaker(upload, file, verdict.read - verdict.rejected)
  const stage = new Stage(pool, await ensureTopic(pool, upload.topic))
  try {
    for await (const rows of file.rows())
      await stage.add(rows.filter((row) => !file.faultOf(row)).map(toMessage))
    await stage.finish()
    await transaction(pool, async (sql) => {
      if (await finishUpload(sql, upload, verdict)) await stage.commit(sql)
    })
  } finally {
    await stage.discard()
  }
}

function messageMaker(upload: ClaimedUpload, file: KbartFile, total: number): (row: Row) => NewMessage {
  const { provider, zone, date } = upload
  const opening = JSON.stringify({ provider, zone, package: upload.package, date, total }).slice(0, -1)
  const packageKey = `${provider}_${zone}_${upload.package}`
  return (row) => {
    const { line } = row
    const body = Buffer.from(`${opening},"line":${line},${file.membersOf(row)}}`)
    if (body.length > MAX_MESSAGE_BYTES)
      throw unreadable(`Line ${line} makes a message of more than 4 MiB. Shorten it.`)
    const key = `${packageKey}:${file.titleOf(row)}`
    return {
      key: Buffer.byteLength(key) <= MAX_KEY_BYTES && !key.includes('\0') ? key : hash('sha256', key),
      envelope: { contentType: 'application/json', origin: { type: 'kbart', upload: upload.id, line } },
      body,
    }
  }
}
