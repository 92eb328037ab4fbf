import type { Runtime } from '@/lib/platform/runtime'
import type { RecordsJob, RunResult } from './job'

/** Publishes every record that is not gone, for a consumer that came later. */
export function publishAgain(_runtime: Pick<Runtime, 'sql' | 'hints'>, _job: RecordsJob): Promise<RunResult> {
  throw new Error('Files cannot be imported yet')
}

/** Marks an instance's records as gone and announces them. */
export function withdrawInstance(
  _runtime: Pick<Runtime, 'sql' | 'hints'>,
  _job: RecordsJob & { instance: { id: number } },
): Promise<RunResult> {
  throw new Error('Files cannot be imported yet')
}
