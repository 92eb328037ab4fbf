import { parentPort, workerData } from 'node:worker_threads'
import { openPool } from '@/lib/platform/postgres'
import { importUpload } from '@/lib/sources/kbart/import-upload'
import type { ClaimedUpload } from '@/lib/sources/kbart/upload-lease'

export interface KbartTask {
  databaseUrl: string
  upload: ClaimedUpload
}

const { databaseUrl, upload } = workerData as KbartTask
const pool = openPool(databaseUrl, 2)
await importUpload(pool, upload, (share) => parentPort?.postMessage(share))
await pool.end()
