import { Origin } from '../../dist/bench-support.js'
import { ADMIN_KEY, Millrace } from '../../tests/support/millrace.js'
import { onStop } from '../support/processes.js'

/** The product as `npm start` runs it, with its private servers. */
export async function startMillrace() {
  const millrace = new Millrace()
  onStop(() => millrace.stop())
  return millrace.start()
}

/** A new topic and subscription, reached only through the public API. Settings not given are the defaults. */
export async function millraceSystem(millrace, settings, { name = 'Millrace', keyPath } = {}) {
  const topic = await millrace.topic()
  const subscription = await millrace.subscribe(topic, settings)
  const client = new Origin(millrace.url, { timeoutMs: 60_000, keepBytes: 4096 })
  const path = `/api/v1/topics/${topic}/messages${keyPath ? `?keyPath=${keyPath}` : ''}`
  return {
    name,
    fsyncs: true,
    subscription,
    async publish(messages) {
      const type = messages.length === 1 ? 'application/json' : 'application/x-ndjson'
      const headers = ['authorization', `Bearer ${ADMIN_KEY}`, 'content-type', type]
      const answer = await client.request({
        method: 'POST',
        path,
        headers,
        body: Buffer.from(messages.join('\n')),
      })
      if (answer.status !== 200) throw new Error(answer.reason ?? answer.body.toString())
    },
  }
}
