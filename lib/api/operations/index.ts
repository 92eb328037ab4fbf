import { z } from 'zod'
import { openApiDocument } from '@/lib/api/openapi'
import { type Operation, operation } from '@/lib/api/operation'
import { accessOperations } from './access'
import { deadLetterOperations } from './dead-letters'
import { groupOperations } from './groups'
import { kbartOperations } from './kbart'
import { messageOperations } from './messages'
import { overviewOperations } from './overview'
import { pipelineOperations } from './pipeline'
import { publishOperations } from './publish'
import { pullOperations } from './pull'
import { signingSecretOperations } from './signing-secrets'
import { subscriptionOperations } from './subscriptions'
import { topicOperations } from './topics'

let described: Record<string, unknown> | undefined

export const operations = [
  ...topicOperations,
  ...publishOperations,
  ...messageOperations,
  ...groupOperations,
  ...subscriptionOperations,
  ...signingSecretOperations,
  ...pullOperations,
  ...pipelineOperations,
  ...deadLetterOperations,
  ...kbartOperations,
  ...overviewOperations,
  ...accessOperations,
  operation('GET /openapi.json', {
    summary: 'Describe this API',
    answer: z.record(z.string(), z.unknown()),
    run: async (): Promise<Record<string, unknown>> => {
      described ??= openApiDocument(operations as readonly Operation[])
      return described
    },
  }),
] as const
