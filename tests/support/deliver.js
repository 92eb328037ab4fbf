import { expect } from 'vitest'

/** Publishes bodies (text, or `[key, text]`) to a new topic, subscribes, and waits until all are finished. */
export async function deliver(millrace, settings, bodies) {
  const topic = await millrace.topic()
  for (const given of bodies) {
    const [key, body] = Array.isArray(given) ? given : [undefined, given]
    const headers = {
      'content-type': /^[{\d]/.test(body) ? 'application/json' : 'text/plain',
      ...(key && { 'millrace-key': key }),
    }
    await millrace.api(`POST /topics/${topic}/messages`, body, headers)
  }
  const subscription = await millrace.subscribe(topic, settings)
  await expect.poll(subscription.progress).toMatchObject({ total: bodies.length, lag: 0 })
  const { items } = await millrace.api(`GET /dead-letters?group=${subscription.group}`)
  return { ...subscription, deaths: items.map(({ cause }) => cause).sort() }
}

export async function testConnection(millrace, sink) {
  return millrace.api(`POST /groups/any/subscriptions/${await millrace.topic()}/test`, { sink })
}

/** Why a subscription with this sink cannot be saved. */
export async function refusalOf(millrace, sink) {
  const route = `PUT /groups/any/subscriptions/${await millrace.topic()}`
  const { status, body } = await millrace.request(route, { sink })
  expect(status).toBe(400)
  return body.detail
}
