import { onlyRow, type Sql } from '@/lib/platform/postgres'
import { Problem } from '@/lib/platform/problem'
import { openFile } from '@/lib/platform/stored-files'
import type { Finding } from '@/lib/sources/datasets/mapping/outcome'
import { type FileReading, withFileRead } from '@/lib/sources/datasets/mapping/read-file'
import type { Load } from '@/lib/sources/datasets/records/loads'
import { savePartners, settlePartners } from '@/lib/sources/datasets/records/partners'
import type { ImportJob, RunResult } from './job'
import { Reconciler } from './reconcile'
import { RunChanges, type Store } from './run-changes'
import { writeFindings } from './versions'

const READING_SHARE = 0.7
const PROGRESS_EVERY_MS = 250

/** Stores and publishes a file's records, all or none. A `Problem` says why the file cannot be taken. */
export function importFile(store: Store, job: ImportJob): Promise<RunResult> {
  const { dataset, instance, file, cursors, lastColumns, signal } = job
  let reportedAt = 0
  let rows = 0
  function report(fraction: number) {
    if (performance.now() - reportedAt < PROGRESS_EVERY_MS) return
    reportedAt = performance.now()
    job.onProgress?.({ fraction, rows })
  }
  function onProgress(fraction: number, read: number) {
    rows = read
    report(fraction * READING_SHARE)
  }
  const { recordType, publisher } = dataset
  const options = { recordType, publisher, scope: scopeOf(job), cursors, lastColumns, signal, onProgress }

  return withFileRead(openFile(store.sql, file.id, file.size), job.mapping, options, (reading) =>
    RunChanges.during(store, job, file.name, async (changes) => {
      const { records, tally, directory } = reading
      refuseIfAllBad(reading)
      const [owned] = await Promise.all([
        countOwned(changes.reader, changes.load, instance.id),
        settlePartners(store.sql, directory, publisher),
      ])
      const reconciler = new Reconciler(job, reading, changes)
      await reconciler.run((fraction) => report(READING_SHARE + fraction * (1 - READING_SHARE)))
      if (!reading.partial && reconciler.kept < owned)
        tally.counts.gone = await changes.retire(instance.id, (id) => records.has(id))
      await writeFindings(store.sql, changes.load, tally.findings())
      changes.set.fields = reading.fields.map((field) => field.replaceAll('\0', ''))
      const warnings = [...reading.warnings, ...directory.warnings(), ...tally.warnings()]
      const outcome = { counts: tally.counts, warnings, columns: reading.columns, cursors: reading.cursors }
      return changes.commit(outcome, (sql) => savePartners(sql, directory))
    }),
  )
}

function scopeOf({ dataset, instance, mapping }: ImportJob): string {
  if (mapping.scope === undefined || mapping.scope === 'source') return `${dataset.id}`
  const year = `${instance.name} ${instance.description}`.match(/(?<!\d)(19|20)\d\d(?!\d)/g)?.at(-1)
  return `${dataset.id} ${mapping.scope === 'year' && year ? `year ${year}` : instance.id}`
}

/** Such a file is broken or wrongly mapped, and taking it would announce all its records as gone. */
function refuseIfAllBad({ tally, partial }: FileReading): void {
  const { read, filtered, bad } = tally.counts
  if (partial || bad === 0 || bad + filtered < read) return
  const first: Finding = JSON.parse(
    tally.findings().find((json) => json.startsWith('{"kind":"bad"')) as string,
  )
  throw new Problem(
    422,
    `No row gives a record. The first bad one is row ${first.row}${first.cell ? `, at ${first.cell}` : ''}: ${first.reason}`,
  )
}

async function countOwned(sql: Sql, { committed }: Load, instanceId: number): Promise<number> {
  const { rows } = await sql.query<{ count: number }>(
    'SELECT count(*) FROM dataset_record WHERE load_id = ANY($1) AND instance_id = $2 AND NOT gone',
    [committed, instanceId],
  )
  return onlyRow(rows).count
}
