import { Redis, type RedisOptions } from 'ioredis'
import { warnSparingly } from './logger'

export const reportRedisError = (error: unknown) => warnSparingly('Redis is not answering', error)

/** A connection that keeps trying to reconnect, however long Redis is away. */
export function connectRedis(url: string, options: Pick<RedisOptions, 'enableOfflineQueue'> = {}): Redis {
  const redis = new Redis(url, {
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1_000),
    ...options,
  })
  redis.on('error', reportRedisError)
  return redis
}
