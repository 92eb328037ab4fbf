import { z } from 'zod'
import { resourceName } from '@/lib/platform/schemas'

export const topicSinkSettings = z
  .strictObject({
    type: z.literal('topic'),
    topic: resourceName.meta({
      title: 'Target topic',
      description: 'Each message is appended to it exactly once, with its key and properties.',
      placeholder: 'orders.paid',
    }),
  })
  .meta({ title: 'Another topic' })
export type TopicSinkSettings = z.output<typeof topicSinkSettings>
