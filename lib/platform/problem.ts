import type { z } from 'zod'

export interface FieldError {
  /** Dotted path into the request, such as `sink.urls.0`. */
  field: string
  message: string
}

/** A refusal meant for the user. Its message names the cause and the fix. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly extra: { errors?: FieldError[]; retryAfterSeconds?: number } = {},
  ) {
    super(message)
  }
}

export function invalidFields(errors: FieldError[], status = 400): Problem {
  const sentences = errors.map(({ field, message }) => (field ? `${field}: ${message}` : message))
  return new Problem(status, sentences.slice(0, 10).join('; '), { errors: errors.slice(0, 100) })
}

export function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'Required' : undefined),
  })
  if (result.success) return result.data
  throw invalidFields(result.error.issues.map(({ path, message }) => ({ field: path.join('.'), message })))
}

export function messageOf(error: unknown): string {
  // Connecting to a name with several addresses fails with an AggregateError that has no text.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}
