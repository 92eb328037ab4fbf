import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'

// A few at once, and then so seldom that a week leaves some hundreds.
const isRefused = (offset: number) => (offset < 40 ? offset % 12 === 5 : offset % 1000 === 0)

/**
 * Two consumers: `/flaky`, and a steady one at any other path. Nothing fails for good, so a retry
 * and a dead letter that is sent again both arrive. Offsets below `firstNew` came before a restart.
 */
export async function startEndpoints(port: number, firstNew: number) {
  const refused = new Set<number>()
  function answerFlakily(offset: number, attempt: number, response: ServerResponse): void {
    if (offset >= firstNew && isRefused(offset) && !refused.has(offset)) {
      refused.add(offset)
      response.writeHead(200, { 'millrace-outcome': 'reject' }).end('No address is known for this applicant')
    } else if (offset % 6 === 2 && attempt === 1) response.writeHead(503).end('The mail server is busy')
    else response.end()
  }

  const server = createServer((request, response) => {
    const { url, headers } = request
    request.resume().on('end', () => {
      if (url !== '/flaky') response.end()
      else answerFlakily(Number(headers['millrace-offset']), Number(headers['millrace-attempt']), response)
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
