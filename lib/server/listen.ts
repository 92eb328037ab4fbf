import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { codeOf, messageOf, Problem } from '@/lib/platform/problem'
import type { Settings } from '@/lib/platform/settings'
import { answerAlive } from './health'
import { refuse } from './respond'

const DRAIN_MS = 3_000

/** Takes the port first of all, so that a clash is reported before anything else has started. */
export async function listen({ host, port }: Settings) {
  let listener: RequestListener = (request, response) => {
    if (request.url === '/isalive') return answerAlive(response)
    refuse(request, response, new Problem(503, 'Millrace is starting.', { retryAfterSeconds: 1 }))
  }
  // An hour lets the largest file in over a slow line. Idle sockets outlast a load balancer's usual 60 s.
  const server = createServer({ requestTimeout: 3_600_000, keepAliveTimeout: 65_000 }, (request, response) =>
    listener(request, response),
  )
  try {
    await once(server.listen(port, host), 'listening')
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE') {
      throw new Problem(
        500,
        `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Check HOST and PORT.`,
      )
    }
    throw new Problem(
      500,
      `Port ${port} is taken by another program. Stop that, or choose a port: PORT=${port + 1} npm start`,
    )
  }

  return {
    port: (server.address() as AddressInfo).port,
    serve(next: RequestListener) {
      listener = next
    },
    /** Lets requests under way finish first. */
    async close() {
      const idle = setInterval(() => server.closeIdleConnections(), 20)
      const force = setTimeout(() => server.closeAllConnections(), DRAIN_MS)
      await new Promise((resolve) => server.close(resolve))
      clearInterval(idle)
      clearTimeout(force)
    },
  }
}
