import { z } from 'zod'
import { apiKeySettings, apiKeyView, createApiKey, listApiKeys, revokeApiKey } from '@/lib/access/api-keys'
import { createFirstAdmin, firstAdmin } from '@/lib/access/first-admin'
import { operation } from '@/lib/api/operation'
import { parseOrRefuse } from '@/lib/platform/problem'
import { listQuery, pageOf } from '@/lib/platform/schemas'

export const accessOperations = [
  operation('POST /setup', {
    summary: 'Create the first admin',
    open: true,
    status: 201,
    body: firstAdmin,
    answer: z.object({}),
    run: async ({ runtime, body }) => {
      await createFirstAdmin(runtime, body)
      return {}
    },
  }),
  operation('GET /me', {
    summary: 'Tell whose key or session this is',
    answer: z.object({ type: z.enum(['user', 'key']), name: z.string() }),
    run: async ({ actor }) => actor,
  }),
  operation('GET /keys', {
    summary: 'List API keys',
    query: listQuery,
    answer: pageOf(apiKeyView),
    run: ({ runtime, query }) => listApiKeys(runtime, query),
  }),
  operation('POST /keys', {
    summary: 'Create an API key',
    status: 201,
    body: apiKeySettings,
    answer: apiKeyView.extend({ key: z.string().describe('Shown only this once.') }),
    run: ({ runtime, body }) => createApiKey(runtime, body.name),
  }),
  operation('DELETE /keys/{id}', {
    summary: 'Revoke an API key',
    answer: apiKeyView,
    run: ({ runtime, params }) =>
      revokeApiKey(runtime, parseOrRefuse(z.object({ id: z.coerce.number().pipe(z.int32()) }), params).id),
  }),
] as const
