import { isIP } from 'node:net'
import { Redis, type RedisOptions } from 'ioredis'
import { warnSparingly } from './logger'

export const reportRedisError = (error: unknown) => warnSparingly('Redis is not answering', error)

/** Node names the host in a TLS handshake only when told to, and managed servers route by that name. */
export function tlsFor(url: string): Pick<RedisOptions, 'tls'> {
  const { protocol, hostname } = new URL(url)
  const isName = !isIP(hostname.replace(/^\[|\]$/g, ''))
  return protocol === 'rediss:' && isName ? { tls: { servername: hostname } } : {}
}

/** A connection that keeps trying to reconnect, however long Redis is away. */
export function connectRedis(url: string, options: Pick<RedisOptions, 'enableOfflineQueue'> = {}): Redis {
  const redis = new Redis(url, {
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1_000),
    ...tlsFor(url),
    ...options,
  })
  redis.on('error', reportRedisError)
  return redis
}
