import { parentPort, workerData } from 'node:worker_threads'
import { openPool } from '@/lib/platform/postgres'
import { importUpload } from '@/lib/sources/kbart/intake/import-upload'
import type { ClaimedUpload } from '@/lib/sources/kbart/intake/upload-lease'

/** How far the upload in hand is, from 0 to 1. A failure ends the thread instead. */
export type ThreadNews = number | 'done'

const pool = openPool(workerData as string, 3)
const tell = (news: ThreadNews) => parentPort?.postMessage(news)

parentPort?.on('message', async (upload: ClaimedUpload) => {
  await importUpload({ pool, upload, onProgress: tell })
  tell('done')
})
