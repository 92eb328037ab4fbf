// The client credentials grant: RFC 6749, section 4.4.
import { z } from 'zod'
import { type Exchange, Origin, type OutboundRequest } from './outbound'
import type { OAuth2Settings } from './outbound-auth'
import type { Token } from './outbound-auth-tokens'
import { isHeaderText } from './outbound-fields'
import { FORM_TYPE, formEscape } from './outbound-form'
import { answerText, Redactor, requestText, type Trace } from './outbound-transcript'
import { MASK } from './secret-fields'

const LIMITS = { timeoutMs: 10_000, keepBytes: 64 * 1024 }
const UNSTATED_LIFETIME_SECONDS = 300

/** The token endpoint gave no token. The message holds nothing secret. */
export class NoToken extends Error {}

export const basicCredential = (user: string, password: string) =>
  Buffer.from(`${user}:${password}`).toString('base64')

const grant = z.object({
  access_token: z.string().min(1).refine(isHeaderText),
  expires_in: z.coerce.number().positive().catch(UNSTATED_LIFETIME_SECONDS),
})
const refusal = z.object({ error: z.string(), error_description: z.string().optional().catch(undefined) })

export async function fetchToken(settings: OAuth2Settings, trace?: Trace): Promise<Token> {
  const { origin, pathname, search } = new URL(settings.tokenUrl)
  const { clientId, clientSecret, clientAuth, scope, audience } = settings
  const basic = basicCredential(formEscape(clientId), formEscape(clientSecret))
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    ...(scope && { scope }),
    ...(audience && { audience }),
    ...(clientAuth === 'body' && { client_id: clientId, client_secret: clientSecret }),
  })
  const headers = ['content-type', FORM_TYPE, 'accept', 'application/json']
  if (clientAuth === 'basic') headers.push('authorization', `Basic ${basic}`)
  const request: OutboundRequest = {
    method: 'POST',
    path: pathname + search,
    headers,
    body: Buffer.from(form.toString()),
  }

  const connection = new Origin(origin, LIMITS)
  const exchange = await connection.request(request)
  connection.close()

  const redactor = new Redactor([clientSecret, basic])
  const outcome = tokenIn(exchange)
  const report = redactor.clean(
    typeof outcome === 'string' ? outcome : `A token that lasts ${outcome.lifetimeMs / 1000} s`,
  )
  if (trace) {
    if (form.has('client_secret')) form.set('client_secret', MASK)
    // The answer is told in words, since any field of it may be a credential.
    trace(
      requestText(origin, { ...request, body: Buffer.from(form.toString()) }, redactor),
      exchange.kind === 'answered'
        ? answerText({ ...exchange, headers: {}, body: Buffer.from(`(${report})`) }, redactor)
        : report,
    )
  }
  if (typeof outcome === 'string') throw new NoToken(report.slice(0, 500))
  return outcome
}

/** The token, or why there is none. */
function tokenIn(exchange: Exchange): Token | string {
  if (exchange.kind !== 'answered') return `The token URL did not answer: ${exchange.reason}`
  const answer = jsonIn(exchange.body)
  const granted = grant.safeParse(answer).data
  if (granted && exchange.status < 300)
    return { authorization: `Bearer ${granted.access_token}`, lifetimeMs: granted.expires_in * 1000 }
  const refused = refusal.safeParse(answer).data
  const reason = refused ? Object.values(refused).filter(Boolean).join(': ') : 'no usable access_token'
  return `The token URL answered ${exchange.status} with ${reason}`
}

function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body))
  } catch {
    return undefined
  }
}
