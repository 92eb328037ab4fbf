import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { ADMIN_KEY, BIN } from './millrace.js'

/** Starts `millrace` against a server. Its `stdout` and `stderr` grow, and `ended` gives them with its exit code. */
export function startCommand({ url }, args, { input = '', env } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    env: { MILLRACE_URL: url, MILLRACE_KEY: ADMIN_KEY, ...env },
  })
  const run = { stdout: '', stderr: '', stop: () => child.kill() }
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => {
      run[name] += text
    })
  child.stdin.on('error', () => {}).end(input)
  run.ended = once(child, 'close').then(([code]) => ({ code, stdout: run.stdout, stderr: run.stderr }))
  return run
}

export const runCommand = (...given) => startCommand(...given).ended
