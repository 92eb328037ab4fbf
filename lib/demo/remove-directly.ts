import { existsSync } from 'node:fs'
import { actingAs } from '@/lib/platform/audit'
import { openRuntime } from '@/lib/platform/runtime'
import { readSettings } from '@/lib/platform/settings'
import { withConnections } from '@/lib/server/connections'
import { removeDemo } from './remove'

/** Works on the database itself. */
export async function removeDirectly() {
  const { databaseUrl, dataDir } = readSettings()
  // A mistaken folder must not become a new installation.
  if (!databaseUrl && !existsSync(dataDir)) return { removed: [], kept: [] }
  return withConnections(async (connections) => {
    const runtime = await openRuntime(connections)
    const author = { type: 'system', name: 'millrace demo remove' }
    return actingAs(author, () => removeDemo(runtime)).finally(runtime.close)
  })
}
