import { AMOUNT_FIELDS, RECORD_TYPES } from '@/lib/sources/datasets/mapping/spending/shapes'

const CHOICES = new Map([
  ['recordType', RECORD_TYPES],
  ['authorityRole', ['CUSTOMER', 'SUPPLIER']],
  ['periodicity', ['DAILY', 'WEEKLY', 'MONTHLY', 'QUARTERLY', 'YEARLY', 'APERIODIC']],
  ['inEffect', ['TRUE', 'FALSE']],
])

/** An attribute's text as the type of a spending record's field, or undefined if it is none. */
export function castValue(field: string, text: string): string | number | boolean | undefined {
  if (AMOUNT_FIELDS.includes(field)) return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : undefined
  const choices = CHOICES.get(field)
  if (!choices) return text
  const choice = choices.find((one) => one === text.trim().toUpperCase())
  return choice && field === 'inEffect' ? choice === 'TRUE' : choice
}
