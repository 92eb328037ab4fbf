import { spawn } from 'node:child_process'
import { Redis } from 'ioredis'
import { keptSecret } from '@/lib/server/data-folder'
import { LOOPBACK } from '@/lib/server/process-record'
import { findOrInstall, onPath } from '@/lib/server/programs'
import { type PrivateServer, startDaemon } from './daemon'

export const findRedis = () =>
  findOrInstall({
    name: 'Redis',
    find: () => onPath('redis-server', 'valkey-server'),
    apt: ['redis-server'],
    brew: ['redis'],
    alternative: 'Or set REDIS_URL to a server that you already have.',
  })

/** It saves nothing: all that Redis holds is rebuilt from PostgreSQL. */
export async function startPrivateRedis(dataDir: string, join = false): Promise<PrivateServer> {
  const program = await findRedis()
  const password = keptSecret(dataDir, 'redis.password')
  return startDaemon(
    dataDir,
    {
      name: 'Redis',
      url: (port) => `redis://:${password}@${LOOPBACK}:${port}`,
      spawn(port, log) {
        // Settings go through standard input, because any user can read a command line.
        const child = spawn(program, ['-'], { cwd: dataDir, detached: true, stdio: ['pipe', log, log] })
        const settings = [
          `bind ${LOOPBACK}`,
          `port ${port}`,
          `requirepass ${password}`,
          'save ""',
          'loglevel warning',
        ]
        child.stdin?.on('error', () => {}).end([...settings, 'maxmemory-policy noeviction'].join('\n'))
        return child
      },
      async ping(url) {
        const redis = new Redis(url, { lazyConnect: true, retryStrategy: null }).on('error', () => {})
        try {
          await redis.connect()
          return await redis.ping()
        } finally {
          redis.disconnect()
        }
      },
    },
    join,
  )
}
