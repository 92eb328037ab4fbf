import { operation } from '@/lib/api/operation'
import { topicSettings } from '@/lib/log/topic-settings'
import { listTopics, topicListQuery, topicView, viewTopic } from '@/lib/log/topic-views'
import { putTopic } from '@/lib/log/topics'
import { pageOf } from '@/lib/platform/schemas'

export const topicOperations = [
  operation('GET /topics', {
    summary: 'List topics',
    query: topicListQuery,
    answer: pageOf(topicView),
    run: ({ runtime, query }) => listTopics(runtime.sql, query),
  }),
  operation('GET /topics/{topic}', {
    summary: 'Read a topic',
    answer: topicView,
    run: ({ runtime, params }) => viewTopic(runtime.sql, params.topic),
  }),
  operation('PUT /topics/{topic}', {
    summary: 'Create or update a topic',
    body: topicSettings,
    answer: topicView,
    run: async ({ runtime, params, body }) => {
      await putTopic(runtime, params.topic, body)
      return viewTopic(runtime.sql, params.topic)
    },
  }),
] as const
