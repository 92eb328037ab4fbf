import type { SheetColumns } from '@/lib/sources/datasets/mapping/columns'
import type { Fields, Value } from '@/lib/sources/datasets/mapping/values'
import type { Cell, Column } from '@/lib/tables/data-sheet'

/** A row on its way to a record. */
export interface Row {
  cells: Cell[]
  /** By the field's place in the sheet's mapping. */
  values: Value[]
  /** What it adds to a record that an earlier row began, where that is not its value. */
  later?: Fields
}

/** What a sheet's converters, conditions and key are compiled against. */
export interface Scope {
  columns: SheetColumns
  fields: string[]
  /** Throws if the mapping has no such field. */
  placeOf(field: string): number
  script(source: string): (row: Row) => Value
  /** Sets this publisher's group ids apart from all others. */
  publisher: string
  datesOnly: boolean
}

/** Thrown for a cell that cannot be read. It is no Error, whose stack would cost more than the row. */
export class Fault {
  constructor(
    readonly reason: string,
    readonly column?: Column,
  ) {}
}

export const NO_CELL: Cell = { type: 'blank', value: '', text: '' }
export const textCell = (text: string): Cell => (text ? { type: 'text', value: text, text } : NO_CELL)
export const quoted = (text: string) => `"${text.length > 100 ? `${text.slice(0, 100)}…` : text}"`
