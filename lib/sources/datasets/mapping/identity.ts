import { hash } from 'node:crypto'

export const digestOf = (text: string) => hash('sha1', text, 'hex').slice(0, 24)

/** The same text always gives the same UUID. Stored ids depend on this. */
export function uuidOf(text: string): string {
  const hex = hash('sha1', text, 'hex')
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${hex.slice(18, 30)}`
}

/** What a link names, and what its target is found by. */
export const referenceOf = (recordType: string, identifier: string) =>
  uuidOf(`${recordType.toUpperCase()}\n${identifier}`)
