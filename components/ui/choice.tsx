import clsx from 'clsx'
import type { ReactNode } from 'react'

interface ChoiceProps<Value> {
  label: string
  value: Value
  options: [value: Value, label: ReactNode][]
  onChange(value: Value): void
}

/** A few views or filters, one of them chosen. */
export function Choice<Value extends string | number>({
  label,
  value,
  options,
  onChange,
}: ChoiceProps<Value>) {
  return (
    <fieldset
      aria-label={label}
      className="inline-flex min-w-0 flex-wrap gap-0.5 self-start rounded-md bg-sunken p-0.5"
    >
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
          className={clsx(
            'inline-flex min-h-6.5 items-center gap-1.5 rounded px-2.5 text-left text-sm',
            option === value ? 'bg-surface font-medium shadow-xs' : 'text-muted hover:text-ink',
          )}
        >
          {text}
        </button>
      ))}
    </fieldset>
  )
}
