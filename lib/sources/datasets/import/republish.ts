import { noCounts } from '@/lib/sources/datasets/mapping/outcome'
import { scanRecords } from '@/lib/sources/datasets/records/stored'
import type { RecordsJob, RunResult } from './job'
import { RunChanges, type Store } from './run-changes'

/** Publishes every record that is not gone, for a consumer that came later. */
export function publishAgain(store: Store, job: RecordsJob): Promise<RunResult> {
  return RunChanges.during(store, job, '', async (changes) => {
    const { announcer, load } = changes
    const { rows } = await store.sql.query('SELECT current FROM record_set WHERE dataset_id = $1', [
      job.dataset.id,
    ])
    for await (const records of scanRecords(changes.reader, load.committed, { where: 'NOT r.gone' })) {
      job.signal?.throwIfAborted()
      await announcer.add(records.map((record) => announcer.message('current', record)))
      job.onProgress?.({ fraction: announcer.count / rows[0].current, rows: announcer.count })
    }
    const counts = { ...noCounts(), read: announcer.count, unchanged: announcer.count }
    return changes.commit({ counts, warnings: [] })
  })
}

/** Marks the records that only this instance has as gone, and announces them. */
export function withdrawInstance(
  store: Store,
  job: RecordsJob & { instance: { id: number } },
): Promise<RunResult> {
  return RunChanges.during(store, job, '', async (changes) => {
    const gone = await changes.retire(job.instance.id, () => false)
    return changes.commit({ counts: { ...noCounts(), gone }, warnings: [] })
  })
}
