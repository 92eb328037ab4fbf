// Checks the examples that show what Millrace answers or sends, against the real thing.
import { expect } from 'vitest'
import { SAMPLE_NAME, sample } from '../support/kbart.js'

const OF_THE_USER = ['body', 'record', 'properties']

/** The places where `real` lacks a field of the example, or has another type. */
function differences(example, real, at = '$') {
  if (real === undefined) return [`${at} is not there`]
  if (example === null || real === null) return []
  if (example.constructor !== real.constructor) return [`${at} is ${JSON.stringify(real)}`]
  if (Array.isArray(example))
    return example.flatMap((item, index) => differences(item, real[index], `${at}[${index}]`))
  if (typeof example !== 'object') return []
  return Object.entries(example).flatMap(([name, value]) =>
    OF_THE_USER.includes(name) && name in real ? [] : differences(value, real[name], `${at}.${name}`),
  )
}

async function firstBody(millrace, topic) {
  const read = async () => (await millrace.request(`GET /topics/${topic}/messages`)).body.items?.[0]?.body
  await expect.poll(read).toBeDefined()
  return JSON.parse(await read())
}

const REAL = {
  problem: async ({ millrace }) =>
    (
      await millrace.request('PUT /groups/billing/subscriptions/orders', {
        sink: { type: 'http', urls: ['x'] },
      })
    ).body,
  receipt: ({ millrace }) => millrace.publish('orders', [{}, {}]),
  'delayed-receipt': ({ millrace }) =>
    millrace.publish('reminders', [{}], { 'millrace-deliver-at': new Date().toISOString() }),
  async pulled({ millrace }) {
    const { path } = await millrace.subscribe('orders', { sink: { type: 'pull' } })
    return millrace.api(`POST ${path}/pull`, {})
  },
  async 'export-line'({ millrace }) {
    const { body } = await millrace.request('GET /topics/orders/export')
    return JSON.parse(body.split('\n')[0])
  },
  async 'pushed-batch'({ millrace, endpoint }) {
    await millrace.publish('scans', [{ total: 1 }])
    await millrace.api('POST /topics/scans/messages', 'hi', { 'content-type': 'text/plain' })
    await millrace.subscribe('scans', {
      sink: { type: 'http', urls: [`${endpoint.url}/batch`], style: 'batch' },
    })
    const messages = () =>
      endpoint.requests.filter(({ url }) => url.endsWith('/batch')).flatMap(({ json }) => json.messages)
    await expect.poll(messages).toHaveLength(2)
    return { messages: messages().sort((a, b) => a.offset - b.offset) }
  },
  async 'kbart-row'({ millrace }) {
    await millrace.upload(SAMPLE_NAME, sample, { topic: 'rows' })
    return firstBody(millrace, 'rows')
  },
  async 'record-change'({ millrace }) {
    const form = new FormData()
    form.append('file', new Blob(['Ref,Amount\nA-17,12.5\nA-18,40\n']), 'bills.csv')
    const { id: fileId } = await millrace.api('POST /dataset-files', form)
    await millrace.api('PUT /datasets/bills', {})
    await millrace.api('PUT /datasets/bills/instances/2026', { fileId })
    return firstBody(millrace, 'bills')
  },
}

export const OUTPUTS = Object.fromEntries(
  Object.entries(REAL).map(([name, real]) => [
    `json ${name}`,
    async (code, stage) => expect(differences(JSON.parse(code), await real(stage))).toEqual([]),
  ]),
)
