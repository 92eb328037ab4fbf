import { createHash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { OutboundAuth } from './outbound-auth'
import { basicCredential, fetchToken } from './outbound-auth-oauth2'
import { TokenCache } from './outbound-auth-tokens'
import type { Trace } from './outbound-transcript'

/** The value of the Authorization header. Both methods reject with `NoToken` while none can be had. */
export interface Credentials {
  authorization(): Promise<string>
  /** After a 401: another value that is worth one more try, if there is one. */
  renew(refused: string): Promise<string | undefined>
}

// A sink lives for one turn, and a token for many.
const tokenCaches = new LRUCache<string, TokenCache>({ max: 10_000 })

/** With `trace`, as in a test, a token is fetched afresh and the exchange is reported. */
export function openCredentials(auth: OutboundAuth, trace?: Trace): Credentials | undefined {
  if (auth.type === 'none') return undefined
  if (auth.type === 'bearer') return unchanging(`Bearer ${auth.token}`)
  if (auth.type === 'basic') return unchanging(`Basic ${basicCredential(auth.username, auth.password ?? '')}`)
  if (trace) return new TokenCache(() => fetchToken(auth, trace))
  const key = createHash('sha256').update(JSON.stringify(auth)).digest('base64')
  const cache = tokenCaches.get(key) ?? new TokenCache(() => fetchToken(auth))
  tokenCaches.set(key, cache)
  return cache
}

const unchanging = (value: string): Credentials => ({
  authorization: async () => value,
  renew: async () => undefined,
})
