import { operation } from '@/lib/api/operation'
import { fullProgressView, readProgress } from '@/lib/delivery/progress'
import { deleteSubscription, removalQuery, removalView } from '@/lib/delivery/removal'
import { previewReset, resetEffect, resetSettings, resetSubscription } from '@/lib/delivery/reset'
import { subscriptionSettings } from '@/lib/delivery/settings'
import { startSubscription, stopSubscription } from '@/lib/delivery/start-stop'
import {
  findSubscription,
  listSubscriptions,
  putSubscription,
  type SubscriptionName,
  subscriptionListQuery,
  subscriptionSummary,
  subscriptionView,
  viewSubscription,
} from '@/lib/delivery/subscriptions'
import { testSend, testSettings } from '@/lib/delivery/test-send'
import { findTopic } from '@/lib/log/topics'
import type { Runtime } from '@/lib/platform/runtime'
import { pageOf } from '@/lib/platform/schemas'
import { trialView } from '@/lib/sinks/test-sink'

async function withTopic(runtime: Runtime, name: SubscriptionName) {
  return { id: (await findSubscription(runtime, name)).id, topic: await findTopic(runtime.sql, name.topic) }
}

export const subscriptionOperations = [
  operation('GET /subscriptions', {
    summary: 'List subscriptions with their progress',
    query: subscriptionListQuery,
    answer: pageOf(subscriptionSummary),
    run: ({ runtime, query }) => listSubscriptions(runtime, query),
  }),
  operation('GET /groups/{group}/subscriptions/{topic}', {
    summary: "Read a subscription's settings",
    answer: subscriptionView,
    run: ({ runtime, params }) => viewSubscription(runtime, params),
  }),
  operation('PUT /groups/{group}/subscriptions/{topic}', {
    summary:
      "Create a subscription, stopped, or replace its settings. The answer shows an HTTP sink's signing secret",
    body: subscriptionSettings,
    answer: subscriptionView,
    run: async ({ runtime, params, body }) => {
      const saved = await putSubscription(runtime, params, body)
      const view = await viewSubscription(runtime, params)
      return saved.type === 'http' ? { ...view, sink: { ...view.sink, secret: saved.secret } } : view
    },
  }),
  operation('POST /groups/{group}/subscriptions/{topic}/test', {
    summary: 'Send a made-up message to a sink, saved or not',
    body: testSettings,
    answer: trialView,
    run: ({ runtime, params, body }) => testSend(runtime, params, body),
  }),
  operation('POST /groups/{group}/subscriptions/{topic}/start', {
    summary: 'Start delivering',
    answer: subscriptionView,
    run: async ({ runtime, params }) => {
      await startSubscription(runtime, (await findSubscription(runtime, params)).id)
      return viewSubscription(runtime, params)
    },
  }),
  operation('POST /groups/{group}/subscriptions/{topic}/stop', {
    summary: 'Stop delivering; requests under way get 2 s to finish',
    answer: subscriptionView,
    run: async ({ runtime, params }) => {
      await stopSubscription(runtime, (await findSubscription(runtime, params)).id)
      return viewSubscription(runtime, params)
    },
  }),
  operation('GET /groups/{group}/subscriptions/{topic}/progress', {
    summary: "Read a subscription's progress",
    answer: fullProgressView,
    run: async ({ runtime, params }) =>
      readProgress(runtime.sql, (await findSubscription(runtime, params)).id),
  }),
  operation('POST /groups/{group}/subscriptions/{topic}/reset/preview', {
    summary: 'Count what a reset would replay and skip',
    body: resetSettings,
    answer: resetEffect,
    run: async ({ runtime, params, body }) =>
      previewReset(runtime, await withTopic(runtime, params), body.to),
  }),
  operation('POST /groups/{group}/subscriptions/{topic}/reset', {
    summary: 'Move a stopped subscription, to replay or skip messages',
    body: resetSettings,
    answer: resetEffect,
    run: async ({ runtime, params, body }) =>
      resetSubscription(runtime, await withTopic(runtime, params), body.to),
  }),
  operation('DELETE /groups/{group}/subscriptions/{topic}', {
    summary: 'Delete a subscription with its progress and dead letters',
    query: removalQuery,
    answer: removalView,
    run: async ({ runtime, params, query }) =>
      deleteSubscription(runtime, (await findSubscription(runtime, params)).id, query.confirm),
  }),
] as const
