import clsx from 'clsx'
import { ChevronRight } from 'lucide-react'
import { Fragment } from 'react'
import type { Schema, Values } from './schema'
import { layOut, type Placed } from './schema-layout'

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
export function SchemaFields({ schema, values, onChange, editing = false, omit = [] }: SchemaFieldsProps) {
  const fields = layOut(schema, values, onChange, {
    prefix: '',
    advanced: false,
    inset: false,
    group: undefined,
    leavesOut: (name, { fixed = false, custom = false }) =>
      custom || (editing && fixed) || omit.includes(name),
  })
  const basic = fields.filter(({ advanced }) => !advanced)
  const advanced = fields.filter(({ advanced }) => advanced)
  // A field with no group would seem to belong to the one above it, so those come first.
  const groups = [...new Set([undefined, ...advanced.map(({ group }) => group)])]
  return (
    <>
      {basic.map(({ name, node, inset }, index) => {
        if (!inset) return <Fragment key={name}>{node}</Fragment>
        if (basic[index - 1]?.inset) return null
        const end = basic.findIndex((later, at) => at > index && !later.inset)
        return (
          <Grid
            key={name}
            fields={basic.slice(index, end === -1 ? undefined : end)}
            className="-mt-1 border-l-2 pl-4"
          />
        )
      })}
      {advanced.length > 0 && (
        <details className="group">
          <summary className="inline-flex list-none items-center gap-1 rounded text-sm font-medium text-muted hover:text-ink">
            <ChevronRight className="size-3.5 transition-transform group-open:rotate-90" /> Advanced
          </summary>
          {groups.map((title) => {
            const members = advanced.filter(({ group }) => group === title)
            if (!title) return members.length > 0 && <Grid key="" fields={members} className="mt-4" />
            return (
              <fieldset key={title} className="mt-5 min-w-0 border-t">
                <legend className="pr-3 text-sm font-semibold">{title}</legend>
                <Grid fields={members} className="mt-3" />
              </fieldset>
            )
          })}
        </details>
      )}
    </>
  )
}

function Grid({ fields, className }: { fields: Placed[]; className: string }) {
  return (
    <div className={clsx('grid grid-cols-[repeat(auto-fit,minmax(min(16rem,100%),1fr))] gap-4', className)}>
      {fields.map(({ name, node, wide }) => (
        <div key={name} className={clsx(wide && 'col-span-full')}>
          {node}
        </div>
      ))}
    </div>
  )
}
