import type { Sql } from '@/lib/platform/postgres'
import type { Run } from './begin'
import { queueRun } from './requests'

interface Given {
  id: number
  name: string
  records: number
  canRestore: boolean | null
  overlap: boolean | null
}

/**
 * A record that is in several files belongs to the one that was read last, and is marked as gone
 * when that one drops it. The others are unchanged and would be skipped for ever, so each that
 * holds fewer records than it gave is read again. Call it after `finishRun`, in its transaction.
 */
export async function queueRestores(sql: Sql, { dataset, instance }: Run): Promise<void> {
  const { rows: given } = await sql.query<Given>(
    `SELECT i.id, i.name, coalesce((memory ->> 'records')::int, 0) AS records,
       f.sha256 = memory ->> 'sha256' AND NOT leaving AND i.id <> $2 AS "canRestore",
       sum((memory ->> 'records')::int) OVER () > (SELECT current FROM record_set WHERE dataset_id = $1) AS overlap
     FROM dataset_instance i LEFT JOIN stored_file f ON f.id = i.file_id WHERE dataset_id = $1 ORDER BY i.id`,
    [dataset.id, instance?.id],
  )
  // Files seldom overlap, and the records are counted only if they do.
  const others = given.filter(({ canRestore, overlap }) => canRestore && overlap)
  if (others.length === 0) return
  const { rows } = await sql.query<{ id: number; count: number }>(
    `SELECT r.instance_id AS id, count(*) FROM record_load l JOIN dataset_record r ON r.load_id = l.id
     WHERE l.dataset_id = $1 AND l.state = 'committed' AND NOT r.gone GROUP BY 1`,
    [dataset.id],
  )
  const held = new Map(rows.map(({ id, count }) => [id, count]))
  for (const other of others.filter(({ id, records }) => records > (held.get(id) ?? 0)))
    await queueRun(sql, { datasetId: dataset.id, kind: 'restore', instance: other, askedBy: null })
}
