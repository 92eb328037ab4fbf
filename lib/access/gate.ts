import type { IncomingHttpHeaders } from 'node:http'
import { LRUCache } from 'lru-cache'
import { prepared } from '@/lib/platform/postgres'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import type { Settings } from '@/lib/platform/settings'
import type { Actor } from './actor'
import { hashKey, KEY_REVOKED } from './api-keys'
import type { SignIn } from './sign-in'

const touchKey = prepared<{ name: string }>(
  'touch-key',
  `WITH touched AS (
     UPDATE api_key SET last_used_at = now()
     WHERE hash = $1 AND revoked_at IS NULL AND coalesce(last_used_at < now() - interval '1 minute', true)
   )
   SELECT name FROM api_key WHERE hash = $1 AND revoked_at IS NULL`,
)

const HOW_TO = 'Send "Authorization: Bearer KEY" with a key from Settings in the console.'

/** Decides who a request is from. Everything but health and signing in passes through here. */
export class Gate {
  // A revoked key stops working at the hint, or within this time if the hint is lost.
  private readonly keys = new LRUCache<string, Promise<Actor>>({ max: 10_000, ttl: 1_000 })

  constructor(
    private readonly runtime: Runtime,
    private readonly signIn: SignIn,
    private readonly settings: Pick<Settings, 'adminKey' | 'publicUrl'>,
  ) {
    runtime.hints.on(KEY_REVOKED, 'all', () => this.keys.clear())
  }

  identify(method: string, headers: IncomingHttpHeaders): Promise<Actor> {
    // A proxy in front may add Basic credentials of its own to the console's requests.
    const key = /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1]
    if (!key) return this.bySession(method, headers)
    let actor = this.keys.get(key)
    if (!actor) {
      actor = this.byKey(key)
      actor.catch(() => this.keys.delete(key))
      this.keys.set(key, actor)
    }
    return actor
  }

  /** A browser sends cookies from any site, so a change must show that it comes from the console. */
  refuseOtherSites(method: string, headers: IncomingHttpHeaders): void {
    if (method === 'GET' || method === 'HEAD') return
    const { origin, host, 'sec-fetch-site': site } = headers
    const own = [`http://${host}`, `https://${host}`, this.settings.publicUrl]
    if (site ? site === 'same-origin' : origin !== undefined && own.includes(origin)) return
    throw new Problem(403, `This request does not come from the console's own pages. ${HOW_TO}`)
  }

  private async byKey(key: string): Promise<Actor> {
    const hash = hashKey(key)
    const { adminKey } = this.settings
    if (adminKey && hash === hashKey(adminKey)) return { type: 'key', name: 'MILLRACE_ADMIN_KEY' }
    const [found] = await touchKey(this.runtime.sql, hash)
    if (!found) throw new Problem(401, `This API key is unknown or revoked. ${HOW_TO}`)
    return { type: 'key', name: found.name }
  }

  private async bySession(method: string, headers: IncomingHttpHeaders): Promise<Actor> {
    const { cookie } = headers
    const session =
      cookie && (await this.signIn.api.getSession({ headers: new Headers({ cookie }) }).catch(rethrow))
    if (!session) throw new Problem(401, `You are not signed in. ${HOW_TO}`)
    this.refuseOtherSites(method, headers)
    return { type: 'user', name: session.user.email }
  }
}

/** better-auth hides the cause, and a database fault is the only one that reading a session has. */
function rethrow(): never {
  throw new Problem(503, 'The database is not answering. Try again shortly.', { retryAfterSeconds: 2 })
}
