import { isIPv6 } from 'node:net'
import path from 'node:path'
import { logger } from '@/lib/platform/logger'
import { readSettings, type Settings } from '@/lib/platform/settings'
import { createDataFolder, keptSecret, lockDataFolder, refuseSecondStart } from './data-folder'
import { listen } from './listen'
import type { PrivateServer } from './private-servers/daemon'
import { startPrivatePostgres } from './private-servers/postgres'
import { startPrivateRedis } from './private-servers/redis'
import { WorkerProcess } from './worker-process'

type Undo = () => unknown

/** Runs Millrace until a signal stops it. Whatever was started is stopped again, in reverse order. */
export async function runServer(): Promise<void> {
  // Ctrl-C arrives twice, from the terminal and from npm, so a second signal must not end the process.
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve)
  })
  const undos: Undo[] = []
  try {
    await start(readSettings(), (undo) => undos.push(undo))
    await signalled
    console.error('Stopping…')
  } finally {
    for (const undo of undos.reverse()) await undo()
  }
}

async function start(settings: Settings, onStop: (undo: Undo) => void): Promise<void> {
  const { dataDir } = settings
  const ownsServers = !settings.databaseUrl || !settings.redisUrl
  logger.level = settings.logLevel
  if (ownsServers || !settings.encryptionKey) createDataFolder(dataDir)
  if (ownsServers) await refuseSecondStart(dataDir)
  const http = await listen(settings)
  if (ownsServers) onStop(lockDataFolder(dataDir, { pid: process.pid, host: settings.host, port: http.port }))
  const worker = new WorkerProcess()
  const stopServing = () => Promise.all([http.close(), worker.stop()])
  onStop(stopServing)

  const urlOf = async (startServer: (dataDir: string) => Promise<PrivateServer>) => {
    const server = await startServer(dataDir)
    onStop(server.stop)
    return server.url
  }
  const connections = {
    databaseUrl: settings.databaseUrl ?? (await urlOf(startPrivatePostgres)),
    redisUrl: settings.redisUrl ?? (await urlOf(startPrivateRedis)),
    encryptionKey: settings.encryptionKey ?? keptSecret(dataDir, 'encryption.key'),
  }

  // Loaded only now, so that a refused start is quick.
  const { openWeb } = await import('./web')
  const address = settings.publicUrl ?? localAddress(settings.host, http.port)
  const packageRoot = path.dirname(import.meta.dirname)
  const web = await openWeb({ settings, connections, address, packageRoot, worker })
  onStop(web.close)
  // Again, since requests and workers must finish before the servers under them stop.
  onStop(stopServing)
  http.serve(web.listener)

  console.log(`\nMillrace is running at ${address}\nData folder: ${dataDir}`)
  if (web.setupToken) console.log(`Create the first admin: ${address}/setup?token=${web.setupToken}`)
  console.log()
}

function localAddress(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://localhost:${port}`
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`
}
