import { z } from 'zod'
import { operation } from '@/lib/api/operation'
import {
  deadLetterEdit,
  discardDeadLetters,
  resendDeadLetters,
  resendEdited,
} from '@/lib/delivery/dead-letter-actions'
import {
  causeView,
  deadLetterFilter,
  deadLetterSelection,
  deadLetterSummary,
  deadLetterView,
  listDeadLetters,
  viewDeadLetter,
} from '@/lib/delivery/dead-letters'
import { parseOrRefuse } from '@/lib/platform/problem'
import { listQuery, pageOf } from '@/lib/platform/schemas'

const idIn = (params: unknown) => parseOrRefuse(z.object({ id: z.coerce.number().int() }), params).id

export const deadLetterOperations = [
  operation('GET /dead-letters', {
    summary: 'List dead letters, newest first',
    query: listQuery.extend(deadLetterFilter.shape),
    answer: pageOf(deadLetterSummary).extend({ causes: z.array(causeView) }),
    run: ({ runtime, query }) => listDeadLetters(runtime.sql, query),
  }),
  operation('GET /dead-letters/{id}', {
    summary: 'Read a dead letter with its message and attempts',
    answer: deadLetterView,
    run: ({ runtime, params }) => viewDeadLetter(runtime.sql, idIn(params)),
  }),
  operation('POST /dead-letters/resend', {
    summary: 'Send again the dead letters that match every field given',
    body: deadLetterSelection,
    answer: z.object({ resent: z.number() }),
    run: async ({ runtime, body }) => ({ resent: await resendDeadLetters(runtime, body) }),
  }),
  operation('POST /dead-letters/{id}/resend', {
    summary: 'Send a dead letter again with another body',
    body: deadLetterEdit,
    answer: z.object({ resent: z.number() }),
    run: async ({ runtime, params, body }) => {
      await resendEdited(runtime, idIn(params), body)
      return { resent: 1 }
    },
  }),
  operation('POST /dead-letters/discard', {
    summary: 'Discard the dead letters that match every field given',
    body: deadLetterSelection
      .extend({ all: z.boolean().optional().describe('Needed when nothing else is given.') })
      .refine((given) => Object.values(given).some(Boolean), 'Say which to discard, or send {"all": true}'),
    answer: z.object({ discarded: z.number() }),
    run: async ({ runtime, body }) => ({ discarded: await discardDeadLetters(runtime, body) }),
  }),
] as const
