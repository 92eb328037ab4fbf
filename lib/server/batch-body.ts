import type { z } from 'zod'
import type { Actor } from '@/lib/access/actor'
import { batchRequest, packedBatchHead } from '@/lib/api/operations/pull'
import type { Envelope, NewMessage } from '@/lib/log/message'
import { parseSingle } from '@/lib/log/parse-publish'
import { type FieldError, invalidFields, Problem, parseOrRefuse } from '@/lib/platform/problem'
import { parseJsonBody } from './request-bodies'

type Described = Omit<z.output<typeof packedBatchHead>['messages'][number], 'size'>

export function parseJsonBatch(request: Buffer, actor: Actor): NewMessage[] {
  return toMessages(
    parseOrRefuse(batchRequest, parseJsonBody(request)).messages,
    actor,
    ({ body, encoding }) => {
      const bytes = Buffer.from(body, encoding)
      if (encoding === 'base64' ? bytes.toString('base64') === body : body.isWellFormed()) return bytes
      throw new Problem(400, `The body is not valid ${encoding === 'base64' ? 'padded base64' : 'Unicode'}.`)
    },
  )
}

/** See packed.ts. */
export function parsePackedBatch(request: Buffer, actor: Actor): NewMessage[] {
  let end = request.indexOf('\n') + 1
  const { messages } = parseOrRefuse(packedBatchHead, parseJsonBody(request.subarray(0, end)))
  const declared = messages.reduce((sum, { size }) => sum + size, 0)
  if (end + declared !== request.length) {
    throw new Problem(
      400,
      `The sizes add up to ${declared} bytes, but ${request.length - end} follow the first line.`,
    )
  }
  return toMessages(messages, actor, ({ size }) => {
    end += size
    return request.subarray(end - size, end)
  })
}

function toMessages<Given extends Described>(
  all: Given[],
  actor: Actor,
  bodyOf: (given: Given) => Buffer,
): NewMessage[] {
  const origin = { type: 'api', by: actor.name } as const
  const messages: NewMessage[] = []
  const errors: FieldError[] = []
  let envelope: Envelope | undefined
  for (const [index, given] of all.entries()) {
    const { key, contentType, properties } = given
    // A shared envelope is encoded once.
    if (envelope?.contentType !== contentType || envelope.properties || properties) {
      envelope = { contentType, origin, ...(properties && { properties }) }
    }
    try {
      const body = bodyOf(given)
      messages.push(parseSingle(body, { envelope, key: key ?? undefined, keyPath: undefined }))
    } catch (error) {
      if (!(error instanceof Problem)) throw error
      if (errors.push({ field: `messages.${index}`, message: error.message }) === 100) break
    }
  }
  if (errors.length > 0) throw invalidFields(errors)
  return messages
}
