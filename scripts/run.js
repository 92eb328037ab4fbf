import { spawnSync } from 'node:child_process'
import path from 'node:path'

export const root = path.dirname(import.meta.dirname)

process.env.NEXT_TELEMETRY_DISABLED = '1'
process.env.CHECKPOINT_DISABLE = '1'

/**
 * Runs a program, or one of the project's tools, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, quiet?: boolean }} [options] `quiet` shows the output only after a failure.
 */
export function run(program, args, { cwd = root, quiet = false } = {}) {
  const PATH = [path.join(root, 'node_modules', '.bin'), process.env.PATH].join(path.delimiter)
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, PATH },
    stdio: quiet ? 'pipe' : 'inherit',
  })
  if (status === 0) return
  console.error(
    `${stdout ?? ''}${stderr ?? ''}"${program} ${args.join(' ')}" failed. ${error?.message ?? ''}`,
  )
  process.exit(status ?? 1)
}
