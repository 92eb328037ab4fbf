import { BLANK, readFields, textOf, type Value } from '@/lib/sources/datasets/mapping/values'

const nameOf = (part: Record<string, unknown>) =>
  part.name ?? part.authorityIdentifier ?? part.ico ?? part.code ?? JSON.stringify(part)

/** A partner by its name, and links by their identifiers. */
export function fieldText(value: Value = BLANK): string {
  if (value[0] !== '{' && value[0] !== '[') return textOf(value)
  return [JSON.parse(value)]
    .flat()
    .map((part) => (part && typeof part === 'object' ? nameOf(part) : part))
    .join(', ')
}

/** Such as "INVOICE 2024-17". */
export function recordTitle(json: string): string {
  const fields = readFields(json)
  const identifier = fields.get('authorityIdentifier') ?? fields.values().next().value
  return `${fieldText(fields.get('recordType'))} ${fieldText(identifier)}`.trim().slice(0, 100) || 'Record'
}

export const placeText = ({ file, sheet, row }: { file: string; sheet: string; row: number }) =>
  [file, sheet, `row ${row}`].filter(Boolean).join(' · ')
