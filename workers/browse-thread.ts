// Forked by lib/log/browse/readers.ts, which sends it one task at a time.
import type pg from 'pg'
import { refusalFor } from '@/lib/api/problem-document'
import { type Reply, TASKS, type Task } from '@/lib/log/browse/tasks'
import { logger } from '@/lib/platform/logger'
import { openPool } from '@/lib/platform/postgres'

// The server warns of PostgreSQL's absence itself, and stops a private one before this process ends.
logger.level = 'error'

let pool: pg.Pool | undefined

async function perform({ databaseUrl, name, input }: Task): Promise<Reply> {
  pool ??= openPool(databaseUrl, 1)
  try {
    return { result: await TASKS[name](pool, input as never) }
  } catch (error) {
    const { status, detail } = JSON.parse(refusalFor(error).body)
    return { status, detail }
  }
}

// The callback takes the error of sending to a server that has gone.
process.on('message', (task: Task) => void perform(task).then((reply) => process.send?.(reply, () => {})))
process.on('disconnect', () => process.exit())
// Ctrl-C reaches the whole process group, and the server first finishes the requests under way.
process.on('SIGINT', () => {})
