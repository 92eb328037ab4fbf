import { existsSync } from 'node:fs'
import path from 'node:path'
import { emailAddress } from '@/lib/access/accounts'
import { offerRecovery } from '@/lib/access/invitations'
import { actingAs } from '@/lib/platform/audit'
import { Problem, parseOrRefuse } from '@/lib/platform/problem'
import { openRuntime } from '@/lib/platform/runtime'
import { readSettings } from '@/lib/platform/settings'
import { withConnections } from './connections'
import { KEY_FILE } from './data-folder'
import { localAddress } from './local-address'

/** Works on the database itself, so it needs no key and no running server. */
export function recoverAdmin(given: string, name: string) {
  const email = parseOrRefuse(emailAddress, given)
  const settings = readSettings()
  // Otherwise a mistaken folder would become a new, empty installation, and its link would lead nowhere.
  if (!settings.encryptionKey && !existsSync(path.join(settings.dataDir, KEY_FILE))) {
    throw new Problem(
      404,
      `There is no Millrace in ${settings.dataDir}. Run this as the user, and with the settings, that start it.`,
    )
  }
  const origin = settings.publicUrl ?? localAddress(settings.host, settings.port)
  return withConnections(async (connections) => {
    const runtime = await openRuntime(connections)
    const offer = () => offerRecovery(runtime, { name, origin }, email)
    return { email, ...(await actingAs({ type: 'system', name }, offer).finally(runtime.close)) }
  })
}
