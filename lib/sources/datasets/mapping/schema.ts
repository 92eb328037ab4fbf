import { z } from 'zod'
import { DATE_ORDERS, NUMBER_STYLES, SET_ASIDE_REASONS } from '@/lib/tables/data/types'
import {
  column,
  conditions,
  eitherByKey,
  fieldName,
  position,
  scalar,
  script,
  source,
  text,
} from './schema-parts'

export type { ColumnRef, Condition } from './schema-parts'

const numberStyle = z.enum(NUMBER_STYLES).optional().describe('The decimal mark, if the column leaves doubt.')
const dateOrder = z.enum(DATE_ORDERS).optional().describe('Day or month first, if the column leaves doubt.')
const positive = z.boolean().optional().describe('Zero and less count as blank.')

const common = {
  name: fieldName,
  onlyNewRecords: z.boolean().optional().describe('A record that exists keeps its value.'),
  required: z.boolean().optional().describe('A row that leaves the field blank is a bad row.'),
  when: conditions.optional().describe('Applies only if all of these hold.'),
  unless: conditions.optional().describe('Does not apply if all of these hold.'),
}

const converter = <const Name extends z.ZodType, Options extends z.ZodRawShape>(
  convert: Name,
  description: string,
  options: Options,
) =>
  z
    .strictObject({
      ...common,
      convert,
      ...options,
      default: scalar.optional().describe('For a blank cell or an absent column.'),
      onError: z
        .enum(['reject', 'warn', 'ignore'])
        .optional()
        .describe('A cell that cannot be read makes a bad row, or is left out with or without a finding.'),
    })
    .describe(description)

const converted = z.discriminatedUnion(
  'convert',
  [
    converter(z.literal('text').optional(), 'Text as it is written, or a template.', source),
    converter(z.literal('number'), 'An exact decimal.', { ...source, numberStyle, positive }),
    converter(z.literal('date'), 'An ISO date.', { ...source, dateOrder }),
    converter(z.literal('lookup'), 'The value that a table gives for the text.', {
      ...source,
      table: z.union([z.literal('currency'), z.record(z.string(), scalar)]),
      otherwise: scalar.optional().describe('For text that the table lacks.'),
    }),
    converter(z.literal('append'), "The texts of a record's rows, joined.", {
      ...source,
      separator: text.optional(),
      heading: column.optional().describe('Put once in front, with a colon.'),
    }),
    converter(z.literal('sum'), "The sum of a record's rows.", {
      ...source,
      numberStyle,
      positive,
      otherwise: column.optional().describe('Taken if no row has anything to add.'),
    }),
    converter(z.literal('partner'), 'A partner, by its name and identifiers or by its code in a list.', {
      ...source,
      partner: z
        .strictObject({ name: column, firstName: column, ico: column, dic: column })
        .partial()
        .optional(),
    }),
    converter(z.literal('groupId'), 'A UUID shared by records that agree in some columns.', {
      by: z.array(column).max(20).optional(),
    }),
    converter(z.literal('link'), 'A link to the record that has this identifier.', {
      ...source,
      to: text.describe("The other record's type."),
      as: z.enum(['parent', 'child']).optional().describe('What the other record is; parent by default.'),
    }),
    converter(z.literal('script'), 'What a script makes of `row` and `record`.', { script }),
  ],
  { error: 'Use text, number, date, lookup, append, sum, partner, groupId, link or script' },
)

const fixed = z.strictObject({ ...common, value: scalar })
const property = eitherByKey({ value: fixed }, converted)
const setReference = z.strictObject({ use: text.describe('The name of a property set.') })

const retriever = z
  .strictObject({
    fields: z.array(fieldName).max(50).optional().describe('The fields that identify a record.'),
    columns: z.array(column).max(50).optional().describe('Columns that do, beside those.'),
    otherwise: z.array(fieldName).max(50).optional().describe('Used where the first of those is blank.'),
    script: script.optional().describe('Gives the key.'),
    repeats: z.enum(['merge', 'separate']).optional().describe('What rows of one file with one key do.'),
  })
  .refine((key) => key.fields?.length || key.columns?.length || key.script, 'Give fields, columns or script')

const rowNumbers = z.array(position).max(10_000).optional()

const sheet = z.strictObject({
  name: text.optional().describe('By default the first sheet that holds a table.'),
  number: position.optional().describe('From 1. The name wins.'),
  headerRow: position.optional().describe('From 1. Found by itself when left out.'),
  headerRows: z.int().min(1).max(10).optional(),
  numberStyle,
  dateOrder,
  keep: z.array(z.enum(SET_ASIDE_REASONS)).optional().describe('Kinds of row that are not set aside.'),
  keepRows: rowNumbers.describe('Rows that are data, whatever they look like.'),
  setAsideRows: rowNumbers.describe('Rows that are not.'),
  filters: conditions.optional().describe('A row must pass them all.'),
  retriever: retriever.optional(),
  properties: z
    .array(eitherByKey({ use: setReference, value: fixed }, converted))
    .max(2_000)
    .optional()
    .describe('In order. Left out, each column is a field.'),
})

export const mapping = z.strictObject({
  name: text.optional(),
  shape: z.enum(['spending', 'partnerList']).optional().describe('A ready-made kind of record.'),
  scope: z
    .enum(['source', 'instance', 'year'])
    .optional()
    .describe("Where a key is unique: in the source, in each instance, or in each instance's year."),
  encoding: z.string().max(40).optional(),
  sheets: z.array(sheet).min(1).max(100),
  propertySets: z.record(z.string(), z.array(property).max(2_000)).optional(),
})

export type Mapping = z.output<typeof mapping>
export type SheetMapping = Mapping['sheets'][number]
export type Retriever = z.output<typeof retriever>
export type Property = z.output<typeof property>
export type Converted = z.output<typeof converted>
export type ConverterName = NonNullable<Converted['convert']>
