import { z } from 'zod'

/** YAML makes a number of `2016`, which as a header or a code is text. */
export const text = z
  .union([z.string().max(2_000), z.number(), z.boolean()], { error: 'Use text' })
  .overwrite(String) as z.ZodType<string, string | number | boolean>

export const fieldName = text.refine((name) => name.trim() !== '', 'A field needs a name')
export const scalar = z.union([z.string().max(2_000), z.number(), z.boolean()], {
  error: 'Use text, a number, true or false',
})
export const position = z.int().min(1).max(10_000_000)
export const script = z.string().min(1).max(64_000)

export const column = z
  .union(
    [
      text,
      z.array(text).min(1).max(50),
      z.strictObject({ name: z.union([text, z.array(text).max(50)]).optional(), number: position }),
    ],
    { error: 'Use a header, a list of its spellings, or {number: 4} for the fourth column' },
  )
  .describe('A header; a list of its spellings, of which the last present wins; or a number, from 1.')
export type ColumnRef = z.output<typeof column>

/** Where a converter takes its text from. */
export const source = {
  column: column.optional(),
  field: fieldName.optional().describe('A field that an earlier property has set.'),
  template: z
    .union([text, z.array(text).min(1).max(20)])
    .optional()
    .describe('Such as "{Year}-{Number}". Of several, the first whose cells are all filled is used.'),
  columns: z.record(z.string(), column).optional().describe('Short names for the template to use.'),
  pattern: text.optional().describe('A regular expression. Its first group is taken.'),
  result: text.optional().describe('Taken instead, with $1 for the first group.'),
}
export type Source = z.output<z.ZodObject<typeof source>>

const test = z
  .strictObject({
    column: column.optional(),
    field: fieldName.optional(),
    is: z.enum(['filled', 'blank', 'number']).optional(),
    equals: z.union([text, z.array(text).max(1_000)]).optional(),
    matches: text.optional().describe('A regular expression.'),
    sameAs: fieldName.optional().describe('A field that holds the same number or text.'),
    script: script.optional(),
    not: z.boolean().optional(),
  })
  .refine(
    ({ column, field, script }) => [column, field, script].filter((one) => one !== undefined).length === 1,
    'Give one of column, field and script',
  )

export const condition = eitherByKey({ any: z.strictObject({ any: z.array(test).min(1).max(50) }) }, test)
export type Test = z.output<typeof test>
export type Condition = z.output<typeof condition>
export const conditions = z.array(condition).max(50)

/** A union that is told apart by which key is present, and whose error is that variant's own. */
export function eitherByKey<Keyed extends Record<string, z.ZodType>, Other extends z.ZodType>(
  keyed: Keyed,
  other: Other,
) {
  const keys = Object.keys(keyed)
  return z.union([...Object.values(keyed), other] as (Keyed[keyof Keyed] | Other)[], {
    error: (issue) => {
      if (issue.code !== 'invalid_union') return undefined
      const variant = keys.findIndex((key) => key in Object(issue.input))
      const faults = issue.errors.at(variant) ?? []
      return faults.map(({ path, message }) => [...path, ` ${message}`].join(':').trim()).join('; ')
    },
  })
}
