import { Consumer } from 'millrace/sdk'
import { onTestFinished } from 'vitest'
import { ADMIN_KEY } from './millrace.js'

export const connectionTo = (millrace) => ({ url: millrace.url, key: ADMIN_KEY })

/** A new topic with a pull subscription, and the plain HTTP calls of a consumer. */
export async function pullSubscription(millrace, { queues, sink, ...settings } = {}, options = {}) {
  const topic = await millrace.topic({ queues })
  const subscription = await millrace.subscribe(
    topic,
    { sink: { type: 'pull', ...sink }, ...settings },
    options,
  )
  const post = (action, body = {}) => millrace.api(`POST ${subscription.path}/${action}`, body)
  const pull = async (body) => (await post('pull', body)).messages
  return {
    ...subscription,
    post,
    pull,
    publish: (messages, headers) => millrace.publish(topic, messages, headers),
    ack: (messages) => post('ack', { ack: messages.map(({ receipt }) => receipt) }),
    /** Pulls until it has exactly so many. */
    async take(count) {
      const messages = []
      while (messages.length < count) messages.push(...(await pull({ max: count - messages.length })))
      return messages
    },
    /** An SDK consumer that runs until it is closed or the test ends. */
    consume(handler, more) {
      const consumer = new Consumer({ ...connectionTo(millrace), group: subscription.group, topic, ...more })
      onTestFinished(() => consumer.close())
      return Object.assign(consumer, { ended: consumer.run(handler) })
    },
  }
}

export const numbersOf = (messages) => messages.map(({ body }) => JSON.parse(body).n)
