import type { ApiHandler } from './router'

// Next.js bundles its own copy of whatever it imports. Through this it uses the server's pools instead.
const SLOT = Symbol.for('millrace.api')
const slots = globalThis as { [SLOT]?: ApiHandler }

export function shareApi(api: ApiHandler): void {
  slots[SLOT] = api
}

export function sharedApi(): ApiHandler {
  const api = slots[SLOT]
  if (!api) throw new Error('The console runs inside the Millrace server. Start it with "npm start".')
  return api
}
