import { Problem } from '@/lib/platform/problem'
import type { Column } from '@/lib/tables/data-sheet'
import { SheetColumns } from './columns'
import { compileConditions, type Predicate } from './convert/conditions'
import type { Scope } from './convert/row'
import type { ScriptCompiler } from './convert/scripts'
import { columnStep, compileProperty, propertiesOf, type Step } from './properties'
import { compileRetriever, type KeyOf } from './retriever'
import type { ColumnRef, ConverterName, Mapping, Property, SheetMapping } from './schema'
import { REQUIRED_FIELDS, withShape } from './spending/shapes'

export interface Field {
  name: string
  /** That of its last property. */
  converter: ConverterName | 'value' | 'cell'
  separator: string
  onlyNew: boolean
  required: boolean
  /** The columns that would have given it a value, if the file lacks them all. */
  lacks?: ColumnRef[]
}

/** A sheet's mapping, compiled against the columns that the sheet has. */
export interface Plan {
  columns: SheetColumns
  fields: Field[]
  steps: Step[]
  passes?: Predicate
  keyOf?: KeyOf
  mergesRepeats: boolean
}

export interface PlanContext {
  mapping: Mapping
  recordType?: string
  publisher: string
  compileScript?: ScriptCompiler
}

export function compilePlan(sheet: SheetMapping, all: Column[], context: PlanContext): Plan {
  const { mapping, compileScript } = context
  const declared = propertiesOf(sheet, mapping)
  if (!declared && mapping.shape) throw new Problem(400, `A ${mapping.shape} mapping needs properties.`)
  const properties = withShape(mapping.shape, declared ?? [], context.recordType)
  const plain = declared ? [] : all.filter(({ empty }) => !empty)
  const required = mapping.shape ? REQUIRED_FIELDS[mapping.shape] : []
  const fields = declared
    ? describeFields(properties, required)
    : plain.map(
        ({ name }): Field => ({ name, converter: 'cell', separator: '', onlyNew: false, required: false }),
      )
  const names = fields.map(({ name }) => name)
  const unset = required.find((name) => !names.includes(name))
  if (unset)
    throw new Problem(400, `A ${mapping.shape} record needs the field "${unset}". Add a property for it.`)

  const places = new Map(names.map((name, place) => [name, place]))
  const columns = new SheetColumns(all)
  const scope: Scope = {
    columns,
    fields: names,
    publisher: context.publisher,
    datesOnly: mapping.shape === 'spending',
    script: (source) => (compileScript as ScriptCompiler)(source, scope),
    placeOf(field) {
      const place = places.get(field)
      if (place !== undefined) return place
      throw new Problem(
        400,
        `The mapping reads the field "${field}", but has only ${names.slice(0, 50).join(', ')}.`,
      )
    },
  }

  const steps = plain.map(columnStep)
  const fed = new Set(steps.map(({ place }) => place))
  const skipped = new Map<number, ColumnRef[]>()
  for (const property of properties) {
    columns.missed = []
    const step = compileProperty(property, scope)
    const place = scope.placeOf(property.name)
    if (step) {
      steps.push(step)
      fed.add(place)
    } else skipped.set(place, columns.missed)
  }
  for (const [place, refs] of skipped) if (!fed.has(place)) (fields[place] as Field).lacks = refs

  if (JSON.stringify(sheet.filters ?? []).match(/"(field|sameAs)":/))
    throw new Problem(400, 'A filter comes before the properties, so it can test columns but no fields.')
  return {
    columns,
    fields,
    steps,
    passes: sheet.filters?.length ? compileConditions(sheet.filters, scope, 'skip') : undefined,
    keyOf: sheet.retriever && compileRetriever(sheet.retriever, scope, mapping.shape === 'spending'),
    mergesRepeats: sheet.retriever?.repeats !== 'separate',
  }
}

function describeFields(properties: Property[], required: string[]): Field[] {
  const fields = new Map<string, Field>()
  for (const property of properties) {
    const { name } = property
    const before = fields.get(name)
    const isFixed = 'value' in property
    fields.set(name, {
      name,
      converter: isFixed ? (before?.converter ?? 'value') : (property.convert ?? 'text'),
      separator: ('separator' in property ? property.separator : undefined) ?? '; ',
      onlyNew: (before?.onlyNew ?? true) && property.onlyNewRecords === true,
      required: before?.required || property.required === true || required.includes(name),
    })
  }
  return [...fields.values()]
}
