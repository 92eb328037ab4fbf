import type { BetterAuthPlugin, GenericEndpointContext } from 'better-auth'
import { createAuthEndpoint } from 'better-auth/api'
import { setSessionCookie } from 'better-auth/cookies'
import { z } from 'zod'
import { ownOrigin } from '@/lib/access/own-origin'
import { logger } from '@/lib/platform/logger'
import type { Runtime } from '@/lib/platform/runtime'
import { personFor } from './linking'
import { Refused } from './refusals'
import { CALLBACK_PATH, readProvider } from './settings'

const ATTEMPT_SECONDS = 10 * 60
// A path of this site: a second slash or a backslash would begin another host's name.
const ownPath = z
  .string()
  .max(1_000)
  .regex(/^\/(?![/\\])[!-~]*$/)
  .catch('/')

const cookieOf = ({ context }: GenericEndpointContext) =>
  context.createAuthCookie('oidc', { maxAge: ATTEMPT_SECONDS })

/**
 * better-auth's generic provider is fixed at start, calls out past the address guard, and creates
 * people outside the audit's transaction. This one leaves only sessions and cookies to better-auth.
 */
export function oidcPlugin(runtime: Runtime) {
  const { db, vault } = runtime

  async function start(call: GenericEndpointContext): Promise<string> {
    const settings = await readProvider(db, vault)
    if (!settings) return '/sign-in'
    const { begin } = await import('./protocol')
    const { url, begun } = await begin(settings, ownOrigin(call.headers) + CALLBACK_PATH)
    const kept = {
      ...begun,
      next: ownPath.parse(call.query?.next),
      until: Date.now() + ATTEMPT_SECONDS * 1000,
    }
    const { name, attributes } = cookieOf(call)
    await call.setSignedCookie(name, JSON.stringify(kept), call.context.secret, attributes)
    return url
  }

  async function callback(call: GenericEndpointContext): Promise<string> {
    const { name, attributes } = cookieOf(call)
    const kept = JSON.parse((await call.getSignedCookie(name, call.context.secret)) || '{}')
    call.setCookie(name, '', { ...attributes, maxAge: 0 })
    const settings = await readProvider(db, vault)
    if (!settings || !call.request || !(kept.until > Date.now())) throw new Refused('expired')
    const { attempt, finish } = await import('./protocol')
    const identity = await finish(settings, attempt.parse(kept), new URL(call.request.url))
    const user = await personFor(runtime, settings, identity)
    await setSessionCookie(call, { session: await call.context.internalAdapter.createSession(user.id), user })
    return ownPath.parse(kept.next)
  }

  const redirecting = (path: string, step: typeof start) =>
    createAuthEndpoint(path, { method: 'GET' }, async (call) => {
      throw call.redirect(await step(call).catch(backToSignIn))
    })

  return {
    id: 'oidc',
    endpoints: {
      oidcStart: redirecting('/oidc/start', start),
      oidcCallback: redirecting('/oidc/callback', callback),
    },
  } satisfies BetterAuthPlugin
}

async function backToSignIn(error: unknown): Promise<string> {
  if (error instanceof Refused) return `/sign-in?refused=${error.code}`
  const { faultOf } = await import('./protocol')
  logger.warn({ cause: faultOf(error) }, 'Signing in through the provider failed')
  return '/sign-in?refused=provider'
}
