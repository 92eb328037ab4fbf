import type { Row, Scope } from './convert/row'
import { compileSource } from './convert/source'
import type { Retriever } from './schema'
import { BLANK, isNumber, type Value } from './values'

/** A row's key, or undefined if it has none and is known by its content. */
export type KeyOf = (row: Row) => string | undefined

export function compileRetriever(retriever: Retriever, scope: Scope, byType: boolean): KeyOf {
  const ofField = (field: string) => {
    const place = scope.placeOf(field)
    return ({ values }: Row) => keyPart(values[place] as Value)
  }
  const parts = [
    ...(retriever.script === undefined ? [] : [scope.script(retriever.script)]),
    ...(retriever.fields ?? []).map(ofField),
    ...(retriever.columns ?? []).map((column) => {
      const input = compileSource({ column }, scope)
      return (row: Row) => {
        const value = input?.read(row).value
        return value ? JSON.stringify(value) : BLANK
      }
    }),
  ]
  const choices = [parts, (retriever.otherwise ?? []).map(ofField)]
  const typeOf = byType ? ofField('recordType') : () => ''
  return (row) => {
    for (const [choice, readers] of choices.entries()) {
      const values = readers.map((read) => read(row))
      // Rows with a blank identifier have nothing in common.
      if ((values[0] ?? BLANK) !== BLANK) return `${typeOf(row)}${choice}${values}`
    }
    return undefined
  }
}

/** 17 and "17" are one key, and a partner is known by its name. */
function keyPart(value: Value): string {
  if (isNumber(value)) return `"${value}"`
  const nameEnd = value.startsWith('{"name":"') ? value.lastIndexOf(',"ico":') : -1
  return nameEnd === -1 ? value : value.slice(0, nameEnd)
}
