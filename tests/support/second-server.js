import { readFileSync } from 'node:fs'
import path from 'node:path'
import { startMillrace } from './fixtures.js'

/** For one test, another Millrace on the database of the one from `useMillrace`. */
export function startSecondServer({ env }, overrides, options) {
  const key = readFileSync(path.join(env.MILLRACE_DATA_DIR, 'encryption.key'), 'utf8').trim()
  const { DATABASE_URL, REDIS_URL } = env
  return startMillrace({ DATABASE_URL, REDIS_URL, MILLRACE_ENCRYPTION_KEY: key, ...overrides }, options)
}
