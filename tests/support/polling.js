import { expect } from 'vitest'
import { uniqueName } from './millrace.js'

export const json = (body, rest = {}) => ({
  body: typeof body === 'string' ? body : JSON.stringify(body),
  ...rest,
})

export const queryOf = ({ url }) => Object.fromEntries(new URL(url, 'http://source').searchParams)

/** A poller with a topic of the same name. */
export async function startPoller(millrace, settings) {
  const name = uniqueName('poller')
  const path = `/pollers/${name}`
  const put = (changes) =>
    millrace.request(`PUT ${path}`, { topic: name, delayMs: 10, ...settings, ...changes })
  const created = await put()
  expect(created.status, created.body.detail).toBe(200)
  const read = () => millrace.api(`GET ${path}`)
  const lines = async () => (await millrace.api(`GET /topics/${name}/export`)).split('\n').filter(Boolean)
  return {
    name,
    path,
    put,
    read,
    lines,
    bodies: async () => (await lines()).map((line) => JSON.parse(line).body),
    act: (verb, body) => millrace.api(`POST ${path}/${verb}`, body),
    reaches: (state) => expect.poll(read).toMatchObject(state),
    remove: () => millrace.api(`DELETE ${path}`),
  }
}
