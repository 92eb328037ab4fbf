import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { SchemaControl, Select } from './controls'
import { Field } from './field'
import { type Schema, type Values, variantOf, withoutNull } from './schema'

interface SchemaFieldsProps {
  schema: Schema
  values: Values
  onChange(values: Values): void
  /** Leaves out what is fixed once the resource exists. */
  editing?: boolean
  /** Fields, by path, that the page shows in its own way. */
  omit?: string[]
}

/** A form's fields from its schema: the few that matter first, the rest under Advanced. */
export function SchemaFields(props: SchemaFieldsProps) {
  const { basic, advanced } = layOut(props)
  return (
    <>
      {basic}
      {advanced.length > 0 && (
        <details className="group">
          <summary className="inline-flex list-none items-center gap-1 rounded text-sm font-medium text-muted hover:text-ink">
            <ChevronRight className="size-3.5 transition-transform group-open:rotate-90" /> Advanced
          </summary>
          <div className="mt-4 grid grid-cols-[repeat(auto-fit,minmax(16rem,1fr))] gap-4">{advanced}</div>
        </details>
      )}
    </>
  )
}

function layOut({ schema, values, onChange, editing, omit = [] }: SchemaFieldsProps) {
  const basic: ReactNode[] = []
  const advanced: ReactNode[] = []

  function addFields(
    parent: Schema,
    given: Values,
    change: (next: Values) => void,
    prefix: string,
    isAdvanced: boolean,
  ) {
    for (const [key, declared] of Object.entries(parent.properties ?? {})) {
      const field = withoutNull(declared)
      const name = prefix + key
      if (field.const !== undefined || field.custom || (editing && field.fixed) || omit.includes(name))
        continue
      const value = given[key]
      const set = (next: unknown) => change({ ...given, [key]: next })
      const hidden = isAdvanced || field.advanced === true
      const place = (control: Parameters<typeof Field>[0]['children']) =>
        (hidden ? advanced : basic).push(
          // The parent's title is in the key, so that another variant starts with empty controls.
          <Field
            key={`${name} ${parent.title}`}
            name={variant ? `${name}.type` : name}
            label={field.title ?? key}
            help={field.description}
          >
            {control}
          </Field>,
        )

      const variant = variantOf(field, value)
      if (variant && field.oneOf && field.oneOf.length > 1) {
        const typeOf = ({ properties }: Schema) => properties?.type?.const ?? ''
        const options = field.oneOf.map((option): [string, string] => [
          typeOf(option),
          option.title ?? typeOf(option),
        ])
        place((control) => (
          <Select {...control} value={typeOf(variant)} options={options} onChange={(type) => set({ type })} />
        ))
      }
      if (variant || field.properties)
        addFields(variant ?? field, (value ?? {}) as Values, set, `${name}.`, hidden)
      else place((control) => <SchemaControl schema={field} value={value} onChange={set} control={control} />)
    }
  }

  addFields(schema, values, onChange, '', false)
  return { basic, advanced }
}
