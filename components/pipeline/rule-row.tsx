import { X } from 'lucide-react'
import { type ComponentProps, type ReactNode, useContext, useId, useState } from 'react'
import { Select } from '@/components/form/controls'
import { FieldErrors } from '@/components/form/field'
import { Button } from '@/components/ui/button'
import { PARSERS } from '@/lib/pipeline/rules/parsers'
import {
  type OperandKind,
  partsOf,
  RULES,
  type Rule,
  type RuleName,
  type Scalar,
} from '@/lib/pipeline/rules/table'
import { readList, readPaths, readValue, showList, showValue } from './rule-text'

const GROUPS = { filtered: 'Otherwise filtered out', error: 'Otherwise a dead letter' }
const EMPTY_OPERAND: Record<OperandKind, unknown[]> = {
  paths: [],
  value: [''],
  list: [[]],
  parser: ['localDate'],
  rules: [[]],
}
const PARSER_OPTIONS = Object.entries(PARSERS).map(([name, { words }]): [string, string] => [name, words])

const kindOf = (rule: RuleName) => (rule === 'precondition' ? rule : RULES[rule].test.takes)

/** Keeps as much of what has been typed as the other rule can use. */
function changedTo(rule: RuleName, entry: Rule): Rule {
  const kind = kindOf(rule)
  if (kind === kindOf(entry.rule)) return { rule, args: entry.args }
  if (kind === 'precondition') return { rule, args: [[]] }
  return { rule, args: [partsOf(entry).paths[0] ?? '', ...EMPTY_OPERAND[kind]] }
}

interface TypedProps<Value> extends Omit<ComponentProps<'input'>, 'value' | 'onChange'> {
  value: Value
  show(value: Value): string
  read(text: string): Value
  onChange(value: Value): void
}

/** Leaves the text as typed for as long as it stands for `value`. */
function Typed<Value>({ value, show, read, onChange, ...input }: TypedProps<Value>) {
  const [typed, setTyped] = useState<string>()
  const stillMeant = typed !== undefined && show(read(typed)) === show(value)
  return (
    <input
      {...input}
      autoComplete="off"
      spellCheck={false}
      className="control font-mono text-sm"
      value={stillMeant ? typed : show(value)}
      onChange={({ target }) => {
        setTyped(target.value)
        onChange(read(target.value))
      }}
    />
  )
}

interface RuleRowProps {
  /** The API's path to the rule, such as `rules.2`. */
  name: string
  label: string
  value: Rule
  onChange(value: Rule): void
  onRemove(): void
  /** The id of a datalist of field paths. */
  suggestions?: string
  nested: boolean
  children: ReactNode
}

export function RuleRow({
  name,
  label,
  value,
  onChange,
  onRemove,
  suggestions,
  nested,
  children,
}: RuleRowProps) {
  const id = useId()
  const errors = useContext(FieldErrors).filter(({ field }) =>
    [name, `${name}.rule`, `${name}.args`].includes(field),
  )
  const kind = kindOf(value.rule)
  const { paths, operand } = partsOf(value)
  const setArgs = (args: readonly unknown[]) => onChange({ rule: value.rule, args: [...args] })
  const setOperand = (next: unknown) => setArgs([paths[0] ?? '', next])
  const validity = { 'aria-invalid': errors.length > 0, 'aria-describedby': id }
  const pathInput = {
    ...validity,
    'aria-label': `${label}: field`,
    'data-field': errors.length > 0 ? name : undefined,
    list: suggestions,
  }
  const operandInput = { ...validity, 'aria-label': `${label}: ${kind === 'list' ? 'values' : 'value'}` }

  return (
    <li className="flex flex-col gap-1.5">
      <div className="flex gap-1">
        <div className="grid min-w-0 flex-1 gap-2 sm:grid-cols-[2fr_3fr_2fr]">
          {kind === 'paths' && (
            <Typed
              {...pathInput}
              placeholder="id, customer.id"
              value={paths.filter(Boolean)}
              show={showList}
              read={readPaths}
              onChange={setArgs}
            />
          )}
          {kind !== 'paths' && kind !== 'precondition' && (
            <Typed
              {...pathInput}
              placeholder="customer.id"
              value={paths[0] ?? ''}
              show={String}
              read={(text) => text.trim()}
              onChange={(path) => setArgs([path, ...value.args.slice(1)])}
            />
          )}
          <select
            aria-label={`${label}: test`}
            className={
              kind === 'precondition' ? 'control truncate text-sm sm:col-span-3' : 'control truncate text-sm'
            }
            value={value.rule}
            onChange={({ target }) => onChange(changedTo(target.value as RuleName, value))}
          >
            {Object.entries(GROUPS).map(([failure, group]) => (
              <optgroup key={failure} label={group}>
                {Object.entries(RULES)
                  .filter(([, rule]) => rule.failure === failure)
                  .map(([rule, { test }]) => (
                    <option key={rule} value={rule}>
                      must {test.label} ({rule})
                    </option>
                  ))}
                {failure === 'filtered' && !nested && (
                  <option value="precondition">must first pass these rules (precondition)</option>
                )}
              </optgroup>
            ))}
          </select>
          {kind === 'value' && (
            <Typed
              {...operandInput}
              placeholder="paid"
              value={operand as Scalar}
              show={showValue}
              read={readValue}
              onChange={setOperand}
            />
          )}
          {kind === 'list' && (
            <Typed
              {...operandInput}
              placeholder="air, rail"
              value={operand as Scalar[]}
              show={showList}
              read={readList}
              onChange={setOperand}
            />
          )}
          {kind === 'parser' && (
            <Select
              {...operandInput}
              value={String(operand)}
              options={PARSER_OPTIONS}
              onChange={setOperand}
            />
          )}
        </div>
        <Button look="quiet" aria-label={`Remove ${label.toLowerCase()}`} onClick={onRemove}>
          <X />
        </Button>
      </div>
      <div id={id} className="text-xs font-medium text-bad empty:hidden">
        {[...new Set(errors.map(({ message }) => message))].map((message) => (
          <p key={message}>{message}</p>
        ))}
      </div>
      {children}
    </li>
  )
}
