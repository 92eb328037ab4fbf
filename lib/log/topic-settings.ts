import { z } from 'zod'
import { description } from '@/lib/platform/schemas'

export const topicSettings = z.strictObject({
  description,
  queues: z.number().int().min(1).max(64).optional().meta({
    title: 'Queues',
    description: 'A key always goes to the same queue. Fixed once the topic exists.',
    placeholder: '1',
    fixed: true,
    advanced: true,
  }),
})
export type TopicSettings = z.output<typeof topicSettings>
