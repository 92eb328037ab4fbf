import { createServer, type Server } from 'node:http'
import type { Registry } from 'prom-client'

interface Health {
  readonly isAlive: boolean
  readonly isReady: boolean
  readonly registry: Registry
}

export function createHealthServer(health: Health): Server {
  return createServer(async (request, response) => {
    const answer = (status: number, text: string, type = 'text/plain') =>
      response.writeHead(status, { 'content-type': type }).end(text)
    const probe = (good: boolean, word: string) => (good ? answer(200, word) : answer(503, `NOT ${word}`))
    const path = request.url?.split('?')[0]
    if (path === '/isalive') return probe(health.isAlive, 'ALIVE')
    if (path === '/isready') return probe(health.isReady, 'READY')
    if (path !== '/metrics') return answer(404, 'Try /isalive, /isready or /metrics.')
    try {
      return answer(200, await health.registry.metrics(), health.registry.contentType)
    } catch (error) {
      return answer(500, `A metric could not be collected: ${error}`)
    }
  })
}
