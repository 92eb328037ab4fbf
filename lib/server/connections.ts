import { once } from 'node:events'
import { createServer } from 'node:net'
import path from 'node:path'
import { messageOf, Problem } from '@/lib/platform/problem'
import { type Connections, readSettings, type Settings } from '@/lib/platform/settings'
import { createDataFolder, isLocked, KEY_FILE, keptSecret, lockDataFolder } from './data-folder'
import type { PrivateServer } from './private-servers/daemon'
import { startPrivatePostgres } from './private-servers/postgres'
import { startPrivateRedis } from './private-servers/redis'
import { freePort, LOOPBACK } from './process-record'
import { type OnStop, undoing } from './undoing'

export const packageRoot = path.dirname(import.meta.dirname)

export const ownsServers = (settings: Settings) => !settings.databaseUrl || !settings.redisUrl

/** Starts a private server for each that the settings do not name. With `join`, uses those that run. */
export async function openServers(settings: Settings, onStop: OnStop, join = false) {
  const urlOf = async (start: (dataDir: string, join: boolean) => Promise<PrivateServer>) => {
    const server = await start(settings.dataDir, join)
    onStop(server.stop)
    return server.url
  }
  return {
    databaseUrl: settings.databaseUrl ?? (await urlOf(startPrivatePostgres)),
    redisUrl: settings.redisUrl ?? (await urlOf(startPrivateRedis)),
  }
}

export function encryptionKeyOf({ encryptionKey, dataDir }: Settings): string {
  if (encryptionKey) return encryptionKey
  createDataFolder(dataDir)
  return keptSecret(dataDir, KEY_FILE)
}

export async function migrateDatabase(settings: Settings, databaseUrl: string): Promise<void> {
  const { migrate } = await import('@/lib/platform/migrate')
  await migrate(databaseUrl, packageRoot).catch((error) => {
    const fix = settings.databaseUrl ? ' Check DATABASE_URL.' : ''
    throw new Problem(500, `Cannot set up the database: ${messageOf(error)}.${fix}`)
  })
}

/** For a command that works on the database itself, whether or not Millrace is running. */
export function withServers<Result>(
  settings: Settings,
  work: (servers: Omit<Connections, 'encryptionKey'>) => Promise<Result>,
): Promise<Result> {
  return undoing(async (onStop) => {
    const running = await isLocked(settings.dataDir)
    if (ownsServers(settings) && !running) {
      createDataFolder(settings.dataDir)
      // A lock counts only while its port is taken.
      const port = await freePort()
      const holder = createServer().listen(port, LOOPBACK).unref()
      await once(holder, 'listening')
      onStop(() => holder.close())
      onStop(lockDataFolder(settings.dataDir, { pid: process.pid, host: LOOPBACK, port }))
    }
    return work(await openServers(settings, onStop, running))
  })
}

/** As `withServers`, on a database that is up to date. */
export function withConnections<Result>(
  work: (connections: Connections) => Promise<Result>,
): Promise<Result> {
  const settings = readSettings()
  return withServers(settings, async (servers) => {
    await migrateDatabase(settings, servers.databaseUrl)
    return work({ ...servers, encryptionKey: encryptionKeyOf(settings) })
  })
}
