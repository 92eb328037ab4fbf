import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { rootCertificates } from 'node:tls'
import { Problem } from '@/lib/platform/problem'
import { findPostgresTool } from './private-servers/postgres-programs'
import { type OnStop, undoing } from './undoing'

/** Runs pg_dump or pg_restore on a database, and throws with what it printed if it fails. */
export function runTool(name: string, databaseUrl: string, options: string[]): Promise<void> {
  return undoing(async (onStop) => {
    const url = new URL(databaseUrl)
    const env = { ...process.env }
    // The password goes through the environment, because any user can read a command line.
    if (url.password) env.PGPASSWORD = decodeURIComponent(url.password)
    url.password = ''
    if (url.searchParams.get('sslmode')?.startsWith('verify-')) env.PGSSLROOTCERT ??= authoritiesFile(onStop)
    const program = await findPostgresTool(name)
    const tool = spawn(program, ['--no-password', `--dbname=${url.href}`, ...options], {
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    const [errors, [status]] = await Promise.all([text(tool.stderr), once(tool, 'exit')])
    if (status !== 0) throw new Problem(500, errors.trim() || `${name} was interrupted.`)
  })
}

/** These tools trust no authority by themselves, so they are given those that Node trusts. */
function authoritiesFile(onStop: OnStop): string {
  const extra = process.env.NODE_EXTRA_CA_CERTS
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'millrace-'))
  onStop(() => fs.rmSync(folder, { recursive: true }))
  const file = path.join(folder, 'authorities.pem')
  fs.writeFileSync(file, [extra ? fs.readFileSync(extra, 'utf8') : '', ...rootCertificates].join('\n'))
  return file
}
