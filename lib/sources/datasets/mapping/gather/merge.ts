import Big from 'big.js'
import type { Field } from '@/lib/sources/datasets/mapping/plan'
import { isCode } from '@/lib/sources/datasets/mapping/spending/directory'
import {
  BLANK,
  type Fields,
  isNumber,
  readFields,
  textOf,
  type Value,
} from '@/lib/sources/datasets/mapping/values'
import type { Part } from './gathering'

/** Makes one record of the rows that share a key. */
export class Merge {
  private readonly fields: Fields = new Map()
  private readonly sums = new Map<string, Big>()
  private readonly texts = new Map<string, { separator: string; parts: string[] }>()
  private readonly children = new Map<string, Set<Value>>()
  private isNew = true

  /** Returns a field whose amount this row gives otherwise than the first, which keeps it. */
  add(part: Part, declared: Field[]): string | undefined {
    const values = readFields(part.json)
    const later = part.later ? readFields(part.later) : undefined
    let overruled: string | undefined
    for (const { name, converter, separator, onlyNew } of declared) {
      const value = values.get(name) as Value
      const kept = this.fields.get(name) ?? BLANK
      if (onlyNew && !this.isNew) {
        if (converter === 'number' && value !== BLANK && value !== '0' && value !== kept) overruled ??= name
        continue
      }
      this.fields.set(name, value === BLANK ? kept : value)
      const addition = later?.get(name) ?? value
      if (converter === 'sum' && isNumber(addition))
        this.sums.set(name, (this.sums.get(name) ?? new Big(0)).plus(addition))
      else if (converter === 'append' && value !== BLANK) {
        const text = this.texts.get(name)
        if (!text) this.texts.set(name, { separator, parts: [textOf(value)] })
        else if (addition !== BLANK) text.parts.push(textOf(addition))
      } else if (converter === 'link' && value[0] === '[')
        this.children.set(name, (this.children.get(name) ?? new Set<Value>()).add(value.slice(1, -1)))
    }
    this.isNew = false
    return overruled
  }

  result(): Fields {
    const { fields } = this
    for (const [name, sum] of this.sums) fields.set(name, sum.toFixed())
    for (const [name, { separator, parts }] of this.texts)
      fields.set(name, JSON.stringify(parts.join(separator)))
    for (const [name, links] of this.children) fields.set(name, `[${[...links]}]`)
    return fields
  }
}

/** Gives the `onlyNewRecords` fields of a record the values that the stored one has. */
export function keepStored(fields: Fields, stored: Fields, declared: Field[]): void {
  for (const { name, onlyNew, converter } of declared) {
    const value = onlyNew ? stored.get(name) : undefined
    // A code that the partner list lacked is still waiting for its partner.
    if (value !== undefined && !(converter === 'partner' && isCode(value))) fields.set(name, value)
  }
}
