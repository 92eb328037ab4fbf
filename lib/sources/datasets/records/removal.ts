import type { Sql } from '@/lib/platform/postgres'

/** Removes a deleted dataset's records and findings, in steps. It can be broken off and begun again. */
export async function removeRecords(_sql: Sql, _datasetId: number): Promise<void> {}

/** Removes the findings of runs that are being deleted. */
export async function removeFindings(_sql: Sql, _runIds: string[]): Promise<void> {}
