import type { Mapping } from '@/lib/sources/datasets/mapping/schema'

export interface MappingEditorProps {
  /** Null until there is one. Given a file, the editor then proposes one through `onChange`. */
  value: Mapping | null
  onChange(mapping: Mapping): void
  /** A stored file to show and to try the mapping on, from `POST /dataset-files`. */
  fileId?: string
  /** The source's, for a mapping that sets none. */
  recordType?: string | null
}

export function MappingEditor({ value }: MappingEditorProps) {
  return <pre className="overflow-auto text-xs">{JSON.stringify(value, null, 2)}</pre>
}
