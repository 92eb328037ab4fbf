import { Problem } from '@/lib/platform/problem'
import type { Source } from '@/lib/sources/datasets/mapping/schema-parts'
import { isNumber, textOf } from '@/lib/sources/datasets/mapping/values'
import { type Cell, type Column, toDate, toNumber } from '@/lib/tables/data-sheet'
import { linearPattern } from './pattern'
import { Fault, NO_CELL, quoted, type Row, type Scope, textCell } from './row'

export interface Input {
  read(row: Row): Cell
  /** Named when the cell is at fault. */
  column?: Column
}

/** Undefined if the file lacks what it would read. */
export function compileSource(source: Source, scope: Scope): Input | undefined {
  const input = compileOrigin(source, scope)
  if (!input || source.pattern === undefined) return input
  const { pattern, result } = source
  const expression = linearPattern(pattern)
  return {
    column: input.column,
    read(row) {
      const cell = input.read(row)
      if (cell.type === 'blank') return cell
      const match = expression.exec(cell.text)
      if (!match) throw new Fault(`${quoted(cell.text)} does not match ${pattern}`, input.column)
      const text = result?.replace(/\$(\d)/g, (_, group) => match[group] ?? '') ?? match[1] ?? match[0]
      return text === cell.text ? cell : textCell(text.trim())
    },
  }
}

function compileOrigin(
  { column: ref, field, template, columns = {} }: Source,
  scope: Scope,
): Input | undefined {
  if (ref !== undefined) {
    const column = scope.columns.find(ref)
    return column && { column, read: ({ cells }) => cells[column.index] ?? NO_CELL }
  }
  if (field !== undefined) {
    const place = scope.placeOf(field)
    return {
      read({ values }) {
        const value = values[place] as string
        return isNumber(value) ? { type: 'number', value, text: value } : textCell(textOf(value))
      },
    }
  }
  if (template === undefined) throw new Problem(400, 'It needs a column, a field or a template to read.')
  const choices = [template].flat().flatMap((one) => compileTemplate(one, columns, scope) ?? [])
  if (choices.length === 0) return undefined
  return {
    column: choices[0]?.slots.at(-1)?.column,
    read({ cells }) {
      let partial = NO_CELL
      for (const { opening, slots } of choices) {
        let text = opening
        let filled = 0
        for (const { column, format, after } of slots) {
          const part = format(cells[column.index] ?? NO_CELL, column)
          if (part) filled++
          text += part + after
        }
        if (filled === slots.length) return textCell(text)
        if (filled > 0) partial = textCell(text.trim())
      }
      return partial
    },
  }
}

const FORMATS: Record<string, (cell: Cell, column: Column) => string> = {
  text: (cell) => cell.text,
  integer: (cell, column) =>
    /^[\d\s.,]+$/.test(cell.text)
      ? (toNumber(cell, column)
          .value?.replace(/\..*/, '')
          .replace(/^0+(?=\d)/, '') ?? cell.text)
      : cell.text,
  year: (cell) =>
    (toDate(cell, { dateOrder: 'dmy' }).value ?? toDate(cell).value)?.slice(0, 4) ??
    /\b\d{4}$/.exec(cell.text)?.[0] ??
    '',
}

function compileTemplate(template: string, names: NonNullable<Source['columns']>, scope: Scope) {
  const [opening = '', ...parts] = template.split(/\{([^{}]+?)(?::(integer|year))?\}/)
  const slots = []
  for (let at = 0; at < parts.length; at += 3) {
    const name = parts[at] as string
    const column = scope.columns.find((Object.hasOwn(names, name) && names[name]) || name)
    const format = FORMATS[parts[at + 1] ?? 'text'] as (typeof FORMATS)[string]
    if (column) slots.push({ column, format, after: parts[at + 2] as string })
  }
  return slots.length === parts.length / 3 ? { opening, slots } : undefined
}
