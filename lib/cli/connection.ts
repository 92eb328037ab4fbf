import { API_ROOT } from '@/lib/api/operation'
import { messageOf, Problem } from '@/lib/platform/problem'

export const serverUrl = () => (process.env.MILLRACE_URL || 'http://127.0.0.1:4150').replace(/\/+$/, '')

export function requireKey(): string {
  if (process.env.MILLRACE_KEY) return process.env.MILLRACE_KEY
  throw new Problem(401, 'Set MILLRACE_KEY to an API key. The console makes them under Settings.')
}

/** Asks the server at MILLRACE_URL. A body that is not a form goes as JSON. */
export async function callApi<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const isJson = body !== undefined && !(body instanceof FormData)
  const response = await fetch(`${serverUrl()}${API_ROOT}${path}`, {
    method,
    headers: {
      authorization: `Bearer ${requireKey()}`,
      ...(isJson && { 'content-type': 'application/json' }),
    },
    body: isJson ? JSON.stringify(body) : body,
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
  )
}
