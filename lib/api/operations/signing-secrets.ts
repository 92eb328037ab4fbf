import { z } from 'zod'
import { operation } from '@/lib/api/operation'
import { findSubscription, unsealSink } from '@/lib/delivery/subscriptions'
import { Problem } from '@/lib/platform/problem'

export const signingSecretOperations = [
  operation('GET /groups/{group}/subscriptions/{topic}/secret', {
    summary: "Reveal an HTTP sink's signing secret",
    answer: z.object({ secret: z.string() }),
    run: async ({ runtime, params }) => {
      const sink = unsealSink(runtime, (await findSubscription(runtime, params)).sealedSink)
      if (sink.type !== 'http' || !sink.secret)
        throw new Problem(404, 'Only an HTTP sink has a signing secret.')
      return { secret: sink.secret }
    },
  }),
] as const
