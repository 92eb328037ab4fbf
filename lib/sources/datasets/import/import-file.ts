import type { Runtime } from '@/lib/platform/runtime'
import type { ImportJob, RunResult } from './job'

/** Stores and publishes a file's records, all or none. A `Problem` says why the file cannot be taken. */
export function importFile(_runtime: Pick<Runtime, 'sql' | 'hints'>, _job: ImportJob): Promise<RunResult> {
  throw new Error('Files cannot be imported yet')
}
