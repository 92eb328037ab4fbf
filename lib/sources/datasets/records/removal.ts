import type { Sql } from '@/lib/platform/postgres'

const ROWS_A_STEP = 20_000

/** Removes a deleted dataset's records and findings, in steps. It can be broken off and begun again. */
export async function removeRecords(sql: Sql, datasetId: number): Promise<void> {
  await sql.query('DELETE FROM record_set WHERE dataset_id = $1', [datasetId])
  await sql.query(`UPDATE record_load SET state = 'abandoned' WHERE dataset_id = $1`, [datasetId])
  await removeAbandonedLoads(sql, datasetId)
}

/** Removes the findings of runs that are being deleted, and the loads that then hold nothing. */
export async function removeFindings(sql: Sql, runIds: string[]): Promise<void> {
  const { rows } = await sql.query<{ id: number }>(
    `SELECT id FROM record_load WHERE run_id = ANY($1::uuid[]) AND state = 'committed'`,
    [runIds],
  )
  for (const { id } of rows) {
    await empty(sql, 'record_finding', id)
    await sql.query(
      'DELETE FROM record_load WHERE id = $1 AND NOT EXISTS (SELECT FROM dataset_record WHERE load_id = $1)',
      [id],
    )
  }
}

export async function removeAbandonedLoads(sql: Sql, datasetId: number): Promise<void> {
  const { rows } = await sql.query<{ id: number }>(
    `SELECT id FROM record_load WHERE dataset_id = $1 AND state = 'abandoned'`,
    [datasetId],
  )
  for (const { id } of rows) {
    await empty(sql, 'dataset_record', id)
    await empty(sql, 'record_finding', id)
    await sql.query('DELETE FROM record_load WHERE id = $1', [id])
  }
}

async function empty(sql: Sql, table: 'dataset_record' | 'record_finding', loadId: number): Promise<void> {
  const { rows } = await sql.query<{ last: number | null }>(
    `SELECT max(position) AS last FROM ${table} WHERE load_id = $1`,
    [loadId],
  )
  for (let end = rows[0]?.last ?? -1; end >= 0; end -= ROWS_A_STEP)
    await sql.query(`DELETE FROM ${table} WHERE load_id = $1 AND position BETWEEN $2 AND $3`, [
      loadId,
      end - ROWS_A_STEP + 1,
      end,
    ])
}
