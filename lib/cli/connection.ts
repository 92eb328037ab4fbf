import { setTimeout as sleep } from 'node:timers/promises'
import { API_ROOT } from '@/lib/api/operation'
import { messageOf, Problem } from '@/lib/platform/problem'

// Long enough for a server to restart.
const OUTAGE_MS = 60_000

export const serverUrl = () => (process.env.MILLRACE_URL || 'http://127.0.0.1:4150').replace(/\/+$/, '')

export function requireKey(): string {
  if (process.env.MILLRACE_KEY) return process.env.MILLRACE_KEY
  throw new Problem(401, 'Set MILLRACE_KEY to an API key. The console makes them under Settings.')
}

/** Asks the server at MILLRACE_URL. A body that is neither a form nor bytes goes as JSON. */
export async function callApi<Answer>(
  method: string,
  path: string,
  body?: object,
  headers: Record<string, string> = {},
): Promise<Answer> {
  const isJson = body !== undefined && !(body instanceof FormData || body instanceof Uint8Array)
  const response = await fetch(`${serverUrl()}${API_ROOT}${path}`, {
    method,
    headers: {
      authorization: `Bearer ${requireKey()}`,
      ...(isJson && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: isJson ? JSON.stringify(body) : (body as BodyInit | undefined),
    // Otherwise fetch keeps a copy of the whole file, in case it must send it again.
    redirect: 'error',
    window: null,
  }).catch((error) => {
    throw new Problem(
      503,
      `Cannot reach ${serverUrl()} (${messageOf(error.cause ?? error)}). Check MILLRACE_URL.`,
    )
  })
  const answer = await response.json().catch(() => undefined)
  if (response.ok && answer) return answer
  throw new Problem(
    response.status,
    answer?.detail ?? `${serverUrl()} answered ${response.status}, and not as Millrace does.`,
    { retryAfterSeconds: Number(response.headers.get('retry-after')) || undefined },
  )
}

/** Repeats a request for as long as a rate limit asks, and through an outage unless the server was never reached. */
export async function patiently<Answer>(request: () => Promise<Answer>, wasReached = true): Promise<Answer> {
  for (let giveUpAt = Date.now() + OUTAGE_MS; ; ) {
    try {
      return await request()
    } catch (error) {
      if (!(error instanceof Problem)) throw error
      const isOutage = wasReached && error.status >= 500 && Date.now() < giveUpAt
      if (error.status !== 429 && !isOutage) throw error
      await sleep(1000 * (error.extra.retryAfterSeconds ?? 1))
      if (error.status === 429) giveUpAt = Date.now() + OUTAGE_MS
    }
  }
}

export const topicPath = (topic: string) => `/topics/${encodeURIComponent(topic)}`

export function withQuery(path: string, query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined)
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path
}
