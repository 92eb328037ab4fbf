import { z } from 'zod'
import { invalidFields } from './problem'

/** Stands for a stored secret in answers. Sent back unchanged, it keeps the stored value. */
export const MASK = '********'

type Path = (string | number)[]

/** Settings with every field that the schema marks `secret` replaced by the mask. */
export function maskSecrets<Schema extends z.ZodType>(schema: Schema, value: z.output<Schema>) {
  return mapSecrets(schema, value, () => MASK, [], false) as z.output<Schema>
}

/** Settings with every mask replaced by the value stored at the same place. */
export function restoreSecrets<Schema extends z.ZodType>(
  schema: Schema,
  value: z.output<Schema>,
  stored: unknown,
  fieldPrefix: string,
) {
  const restore = (text: string, path: Path) => {
    if (text !== MASK) return text
    const kept = path.reduce((at, step) => (isRecord(at) ? at[step] : undefined), stored)
    if (typeof kept === 'string') return kept
    const field = [fieldPrefix, ...path].join('.')
    throw invalidFields([{ field, message: 'No value is stored here to keep; enter one' }])
  }
  return mapSecrets(schema, value, restore, [], false) as z.output<Schema>
}

const isRecord = (value: unknown): value is Record<string | number, unknown> =>
  typeof value === 'object' && value !== null

function mapSecrets(
  schema: z.core.$ZodType,
  value: unknown,
  replace: (text: string, path: Path) => string,
  path: Path,
  insideSecret: boolean,
): unknown {
  const secret = insideSecret || z.globalRegistry.get(schema)?.secret === true
  const descend = (inner: z.core.$ZodType | undefined, part: unknown, at = path) =>
    inner ? mapSecrets(inner, part, replace, at, secret) : part

  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodNullable) {
    return descend(schema.unwrap(), value)
  }
  if (typeof value === 'string') return secret ? replace(value, path) : value
  if (schema instanceof z.ZodUnion) {
    const match = schema.options.find((option) => z.safeParse(option, value).success)
    if (!match) throw new Error(`No schema fits the settings at "${path.join('.')}"`)
    return descend(match, value)
  }
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((item, index) => descend(schema.element, item, [...path, index]))
  }
  if (!isRecord(value)) return value
  const schemaOf = (key: string) =>
    schema instanceof z.ZodRecord
      ? schema.valueType
      : schema instanceof z.ZodObject
        ? schema.shape[key]
        : undefined
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [key, descend(schemaOf(key), part, [...path, key])]),
  )
}
