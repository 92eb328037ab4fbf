import { type Sql, storableJson } from '@/lib/platform/postgres'
import type { PackageVersion } from './package-version'
import type { RowFault } from './read-file'

const LEASE_END = `now() + interval '5 seconds'`
const IS_FREE = `status = 'checking' AND coalesce(lease_until < now(), true)`

/** An upload that a worker has taken on. Only the latest epoch may finish it. */
export interface ClaimedUpload extends PackageVersion {
  id: string
  epoch: number
  fileId: string
  size: number
  force: boolean
  topic: string
}

export interface Verdict {
  status: 'held' | 'refused' | 'published'
  reason?: string
  read?: number
  rejected?: number
  faults?: RowFault[]
}

export async function findDueUploads(sql: Sql): Promise<{ id: string; epoch: number }[]> {
  return (await sql.query(`SELECT id, epoch FROM kbart_upload WHERE ${IS_FREE} ORDER BY created_at`)).rows
}

export async function claimUpload(sql: Sql, id: string): Promise<ClaimedUpload | undefined> {
  const { rows } = await sql.query<ClaimedUpload>(
    `UPDATE kbart_upload SET epoch = epoch + 1, lease_until = ${LEASE_END} WHERE id = $1 AND ${IS_FREE}
     RETURNING id, epoch, file_id AS "fileId", (SELECT size FROM stored_file f WHERE f.id = file_id),
               force, topic, provider, zone, package, date`,
    [id],
  )
  return rows[0]
}

/** Returns false if the upload was cancelled or taken over. */
export async function renewUpload(
  sql: Sql,
  { id, epoch }: ClaimedUpload,
  progress: number,
): Promise<boolean> {
  const { rowCount } = await sql.query(
    `UPDATE kbart_upload SET lease_until = ${LEASE_END}, progress = CASE WHEN status = 'checking' THEN $3::float8 ELSE 1 END
     WHERE id = $1 AND epoch = $2`,
    [id, epoch, progress],
  )
  return rowCount === 1
}

/** Returns false if the upload was cancelled or taken over. */
export async function finishUpload(
  sql: Sql,
  { id, epoch }: ClaimedUpload,
  verdict: Verdict,
): Promise<boolean> {
  const { status, reason, read = 0, rejected = 0, faults = [] } = verdict
  const { rowCount } = await sql.query(
    `UPDATE kbart_upload SET status = $3, reason = $4, rows_read = $5, rows_rejected = $6, rows_published = $7,
                             faults = $8, progress = 1, finished_at = now()
     WHERE id = $1 AND epoch = $2 AND status = 'checking'`,
    [
      id,
      epoch,
      status,
      reason,
      read,
      rejected,
      status === 'published' ? read - rejected : 0,
      storableJson(faults),
    ],
  )
  return rowCount === 1
}
