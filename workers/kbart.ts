import { once } from 'node:events'
import path from 'node:path'
import { Worker } from 'node:worker_threads'
import { APPENDED } from '@/lib/log/append'
import { logger } from '@/lib/platform/logger'
import { isUnavailable } from '@/lib/platform/postgres'
import { messageOf } from '@/lib/platform/problem'
import { claimUpload, findDueUploads, finishUpload, renewUpload } from '@/lib/sources/kbart/upload-lease'
import { UPLOAD_QUEUED } from '@/lib/sources/kbart/uploads'
import { openQueue, reconcile, reportFailure, type StartDuty } from './duty'
import type { KbartTask } from './kbart-thread'

const FILES_AT_ONCE = 2
const RENEW_MS = 400

/** A job is one upload. It is read in a thread of its own, so that delivery goes on meanwhile. */
export const startKbart: StartDuty = (runtime, stopping) => {
  const { sql, db, hints } = runtime

  const { queue, close } = openQueue<{ id: string }>(
    runtime,
    'kbart',
    FILES_AT_ONCE,
    async ({ data: { id } }) => {
      const upload = await claimUpload(sql, id)
      if (!upload) return
      const thread = new Worker(path.join(import.meta.dirname, 'kbart-thread.js'), {
        workerData: { databaseUrl: runtime.connections.databaseUrl, upload } satisfies KbartTask,
        resourceLimits: { maxOldGenerationSizeMb: 512 },
      })
      let progress = 0
      thread.on('message', (share: number) => {
        progress = share
      })
      const renewal = setInterval(() => {
        renewUpload(sql, upload, progress)
          .then((stillOurs) => (stillOurs && !stopping.aborted ? undefined : thread.terminate()))
          .catch((error) => reportFailure('kbart', error))
      }, RENEW_MS)

      try {
        await once(thread, 'exit')
      } catch (error) {
        if (isUnavailable(error)) throw error
        // Trying again would fail the same way, for ever.
        logger.error({ err: error, upload: id }, 'Reading a KBART file failed')
        await finishUpload(sql, upload, {
          status: 'refused',
          reason: `Millrace could not read the file: ${messageOf(error)}`,
        })
      } finally {
        clearInterval(renewal)
      }
      const topic = await db.topic.findUnique({ where: { name: upload.topic } })
      if (topic) hints.send(APPENDED, topic.id)
    },
  )

  const reconciler = reconcile(runtime, queue, stopping, () => findDueUploads(sql))
  hints.on(UPLOAD_QUEUED, 'all', () => reconciler.wake())
  return { close }
}
