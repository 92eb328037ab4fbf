// Forked by lib/sources/datasets/preview/previewers.ts, which sends it one task at a time.
import type pg from 'pg'
import { refusalFor } from '@/lib/api/problem-document'
import { logger } from '@/lib/platform/logger'
import { openPool } from '@/lib/platform/postgres'
import { TASKS, type Task } from '@/lib/sources/datasets/preview/tasks'

// The server warns of PostgreSQL's absence itself.
logger.level = 'error'

let pool: pg.Pool | undefined

process.on('message', async ({ databaseUrl, name, input }: Task) => {
  pool ??= openPool(databaseUrl, 1)
  const reply = await TASKS[name](pool, input as never).then(
    (result) => ({ result }),
    (error) => JSON.parse(refusalFor(error).body),
  )
  // The callback takes the error of sending to a server that has gone.
  process.send?.(reply, () => {})
})
process.on('disconnect', () => process.exit())
// Ctrl-C reaches the whole process group, and the server first finishes the requests under way.
process.on('SIGINT', () => {})
