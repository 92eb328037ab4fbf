import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'

// A few at once, and then so seldom that a week leaves some hundreds.
const isRefused = (offset: number) => (offset < 40 ? offset % 12 === 5 : offset % 1000 === 0)

/** Only a first attempt fails, so that a retry, and a dead letter that is sent again, arrive. */
function answerFlakily({ headers }: IncomingMessage, response: ServerResponse): void {
  const offset = Number(headers['millrace-offset'])
  if (headers['millrace-attempt'] !== '1') response.end()
  else if (isRefused(offset))
    response.writeHead(200, { 'millrace-outcome': 'reject' }).end('No address is known for this applicant')
  else if (offset % 6 === 2) response.writeHead(503).end('The mail server is busy')
  else response.end()
}

/** Two consumers that keep nothing: `/flaky`, and a steady one at any other path. */
export async function startEndpoints(port: number) {
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      if (request.url === '/flaky') answerFlakily(request, response)
      else response.end()
    })
  })
  server.keepAliveTimeout = 65_000
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}
