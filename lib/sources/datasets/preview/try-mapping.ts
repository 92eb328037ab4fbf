import Big from 'big.js'
import { isLosslessNumber, parse, stringify } from 'lossless-json'
import { mapFile } from '@/lib/sources/datasets/mapping/map-file'
import { FINDING_KINDS, type MappedRecord } from '@/lib/sources/datasets/mapping/outcome'
import type { Bytes } from '@/lib/tables/table'
import { cutShort } from './show-sheet'
import { PREVIEWED_ROWS, type PreviewRequest, type PreviewView, SHOWN_ROWS } from './views'

const FINDINGS_OF_A_KIND = 200

type Values = Record<string, unknown>

function textOf(value: unknown): string | null {
  if (value === null || value === undefined) return null
  // A partner is known at a glance by its name.
  const shown = (value as Values).name ?? value
  return cutShort(typeof shown === 'string' ? shown : (stringify(value) ?? ''))
}

/** What a run would make of the start of a file. */
export async function tryMapping(
  bytes: Bytes,
  { mapping, recordType }: PreviewRequest,
): Promise<PreviewView> {
  const first: (MappedRecord & { values: Values })[] = []
  const sums = new Map<string, Big>()
  const {
    fields: mapped,
    findings,
    warnings,
    counts,
    partial,
  } = await mapFile(bytes, mapping, {
    recordType: recordType ?? undefined,
    limit: PREVIEWED_ROWS,
    onRecords(records) {
      for (const record of records) {
        const values = parse(record.json) as Values
        if (first.length < SHOWN_ROWS) first.push({ ...record, values })
        for (const [field, value] of Object.entries(values))
          if (isLosslessNumber(value)) sums.set(field, new Big(value.value).plus(sums.get(field) ?? 0))
      }
    },
  })
  // A generated id says least, so it comes last.
  const fields = mapped.toSorted((a, b) => Number(a === 'masterId') - Number(b === 'masterId'))
  return {
    fields,
    records: first.map(({ sheet, row, values }) => ({
      sheet,
      row,
      values: fields.map((field) => textOf(values[field])),
    })),
    sums: fields.map((field) => sums.get(field)?.toFixed() ?? null),
    findings: FINDING_KINDS.flatMap((kind) =>
      findings.filter((found) => found.kind === kind).slice(0, FINDINGS_OF_A_KIND),
    ),
    warnings,
    counts,
    partial,
  }
}
