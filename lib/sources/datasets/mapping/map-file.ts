import type { Bytes } from '@/lib/tables/table'
import type { Counts, Finding, MappedRecord } from './outcome'
import type { Mapping } from './schema'

export interface MapOptions {
  /** For a mapping that sets none. */
  recordType?: string
  /** Stops after this many rows of each sheet. */
  limit?: number
  /** Is given the records, many at a time, which are then not kept for the result. */
  onRecords?(records: MappedRecord[]): void | Promise<void>
  signal?: AbortSignal
}

export interface MappedFile {
  /** In the order of the mapping. */
  fields: string[]
  records: MappedRecord[]
  /** In the order of the rows; the first 10,000 of each kind. */
  findings: Finding[]
  warnings: string[]
  /** Every record counts as new. */
  counts: Counts
  /** Whether `limit` left rows unread. */
  partial: boolean
}

/** A file's records, with no server, de-duplicated within the file. What stops a run is a `Problem`. */
export function mapFile(_bytes: Bytes, _mapping: Mapping, _options: MapOptions = {}): Promise<MappedFile> {
  throw new Error('Mappings cannot be run yet')
}
