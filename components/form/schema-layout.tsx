import type { ReactNode } from 'react'
import { SchemaControl, Select } from './controls'
import { Field } from './field'
import { fieldsOf, type Schema, type Values, variantOf } from './schema'

export interface Placed {
  name: string
  node: ReactNode
  advanced: boolean
  /** It is there because of the choice above it. */
  inset: boolean
  /** The title of the variant or section that it belongs to. */
  group: string | undefined
  /** It has rows or fields of its own, and needs the form's whole width. */
  wide: boolean
}

interface Surroundings extends Pick<Placed, 'advanced' | 'inset' | 'group'> {
  prefix: string
  leavesOut(name: string, field: Schema): boolean
}

/** The fields that apply to `values`, nested ones included, in the schema's order. */
export function layOut(
  parent: Schema,
  values: Values,
  onChange: (next: Values) => void,
  around: Surroundings,
): Placed[] {
  return fieldsOf(parent, values).flatMap(([key, field]) => {
    const name = around.prefix + key
    if (field.const !== undefined || around.leavesOut(name, field)) return []
    const value = values[key]
    const set = (next: unknown) => onChange({ ...values, [key]: next })
    const variant = variantOf(field, value)
    const advanced = around.advanced || field.advanced === true
    const inset = around.inset || field.onlyWhen !== undefined

    const place = (control: Parameters<typeof Field>[0]['children']): Placed => ({
      // With the parent's title, so that another variant starts with empty controls.
      name: `${name} ${parent.title}`,
      advanced,
      inset,
      group: around.group ?? field.section,
      wide: variant ? inset : field.type === 'object' || field.type === 'array' || field.multiline === true,
      node: (
        <Field name={variant ? `${name}.type` : name} label={field.title ?? key} help={field.description}>
          {control}
        </Field>
      ),
    })
    if (!variant && !field.properties)
      return [
        place((control) => <SchemaControl schema={field} value={value} onChange={set} control={control} />),
      ]

    const inner = layOut(variant ?? field, (value ?? {}) as Values, set, {
      ...around,
      prefix: `${name}.`,
      advanced,
      inset: inset || field.inset === true,
      group: around.group ?? variant?.title,
    })
    const options = (field.oneOf ?? []).map((option): [string, string] => [
      typeOf(option),
      option.title ?? typeOf(option),
    ])
    if (!variant || options.length < 2) return inner
    const choice = place((control) => (
      <Select {...control} value={typeOf(variant)} options={options} onChange={(type) => set({ type })} />
    ))
    return [choice, ...inner]
  })
}

const typeOf = ({ properties }: Schema) => properties?.type?.const ?? ''
