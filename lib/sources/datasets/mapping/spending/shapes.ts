import { Problem } from '@/lib/platform/problem'
import type { Mapping, Property } from '@/lib/sources/datasets/mapping/schema'

export const RECORD_TYPES = [
  'INVOICE',
  'ORDER',
  'CONTRACT',
  'PAYMENT',
  'TRANSFERORDER',
  'DEPOSIT',
  'CREDITNOTE',
]

export const AMOUNT_FIELDS = ['originalCurrencyAmount', 'amountCzk']

/** The type under which the entries of a partner list are found by their codes. */
export const LISTED_PARTNER = 'PARTNER'

export const REQUIRED_FIELDS = {
  spending: ['recordType', 'currency', 'dateCreated', 'masterId'],
  partnerList: ['code', 'partner'],
}

/** A sheet's properties, with those that its shape adds. */
export function withShape(shape: Mapping['shape'], properties: Property[], recordType?: string): Property[] {
  if (shape !== 'spending') return properties
  const lacks = (field: string) => !properties.some(({ name }) => name === field)
  const added: Property[] = []
  if (lacks('recordType')) {
    const type = recordType?.replace(/[\s_-]/g, '').toUpperCase() ?? ''
    if (!RECORD_TYPES.includes(type))
      throw new Problem(
        400,
        `The mapping sets no recordType, so the source's record type must be one of ${RECORD_TYPES.join(', ')}.`,
      )
    added.push({ name: 'recordType', value: type })
  }
  const all = [...added, ...properties]
  return lacks('masterId') ? [...all, { name: 'masterId', convert: 'groupId' }] : all
}
