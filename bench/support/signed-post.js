import { newSigningSecret, Origin, sign, signingKey } from '../../dist/bench-support.js'

export const IN_FLIGHT = 64

/** A peer's delivery: Millrace's own HTTP client and signature. */
export function signedPoster(url) {
  const { origin, pathname: path } = new URL(url)
  const client = new Origin(origin, { timeoutMs: 30_000, keepBytes: 1024 })
  const key = signingKey(newSigningSecret())
  return async (id, body) => {
    const timestamp = String(Math.floor(Date.now() / 1000))
    const signed = [
      'webhook-id',
      id,
      'webhook-timestamp',
      timestamp,
      'webhook-signature',
      sign(key, id, timestamp, body),
    ]
    const answer = await client.request({
      method: 'POST',
      path,
      headers: ['content-type', 'application/json', ...signed],
      body,
    })
    if (answer.status !== 204) throw new Error(answer.reason ?? `HTTP ${answer.status}`)
  }
}
