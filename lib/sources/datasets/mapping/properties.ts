import { Problem } from '@/lib/platform/problem'
import type { Column } from '@/lib/tables/data-sheet'
import { compileConditions } from './convert/conditions'
import { type Convert, compileConverter } from './convert/converters'
import { NO_CELL, type Scope } from './convert/row'
import type { ColumnRef, Converted, Mapping, Property, SheetMapping } from './schema'
import { BLANK } from './values'

/** One property, ready for rows. */
export interface Step {
  place: number
  convert: Convert
  onError: NonNullable<Converted['onError']>
  /** The column to name if the field stays blank. */
  column?: Column
}

/** The sheet's properties in order, with the sets that it uses written out. */
export function propertiesOf(sheet: SheetMapping, { propertySets = {} }: Mapping): Property[] | undefined {
  return sheet.properties?.flatMap((entry) => {
    if (!('use' in entry)) return entry
    if (Object.hasOwn(propertySets, entry.use)) return propertySets[entry.use] as Property[]
    throw new Problem(400, `The mapping uses the property set "${entry.use}", which it does not define.`)
  })
}

/** For a sheet with no properties: each cell as what it is. */
export function columnStep(column: Column, place: number): Step {
  const convert: Convert = ({ cells }) => {
    const { type, value } = cells[column.index] ?? NO_CELL
    return type === 'blank' ? BLANK : type === 'number' ? value : JSON.stringify(value)
  }
  return { place, convert, onError: 'reject', column }
}

/** Undefined if the file lacks the property's columns and it has no default. */
export function compileProperty(property: Property, scope: Scope): Step | undefined {
  const place = scope.placeOf(property.name)
  try {
    const always = 'value' in property ? constant(property.value) : withDefault(property, scope)
    if (!always) return undefined
    const when = property.when && compileConditions(property.when, scope, 'blank')
    const unless = property.unless?.length ? compileConditions(property.unless, scope, 'blank') : undefined
    const convert: Convert =
      when || unless ? (row) => (when?.(row) === false || unless?.(row) ? BLANK : always(row)) : always
    const ref = columnOf(property)
    const onError = ('onError' in property && property.onError) || 'reject'
    return { place, convert, onError, column: ref === undefined ? undefined : scope.columns.find(ref) }
  } catch (error) {
    throw error instanceof Problem
      ? new Problem(400, `The property "${property.name}": ${error.message}`)
      : error
  }
}

export const columnOf = (property: Property): ColumnRef | undefined =>
  'column' in property ? property.column : undefined

function constant(value: string | number | boolean): Convert {
  const json = JSON.stringify(value)
  return () => json
}

function withDefault(property: Converted, scope: Scope): Convert | undefined {
  const convert = compileConverter(property, scope)
  if (property.default === undefined) return convert
  const fallback = constant(property.default)
  return (row) => {
    const value = convert?.(row) ?? BLANK
    return value === BLANK ? fallback(row) : value
  }
}
