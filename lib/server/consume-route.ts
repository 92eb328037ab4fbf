import type { IncomingMessage, ServerResponse } from 'node:http'
import type { z } from 'zod'
import type { Actor } from '@/lib/access/actor'
import { decodeSegment } from '@/lib/api/router'
import { PullService } from '@/lib/delivery/pull/pull-service'
import { ackRequest, commitRequest, fetchRequest, pullRequest } from '@/lib/delivery/pull/requests'
import { Problem, parseOrRefuse } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { sendMessages } from './packed'
import { parseJsonBody, requestBodies } from './request-bodies'
import { sendJson } from './respond'

export const CONSUME = /^\/api\/v1\/groups\/([^/]+)\/subscriptions\/([^/]+)\/(pull|ack|fetch|commit)$/

const LIMIT = {
  bytes: 8 * 1024 * 1024,
  refusal: () => new Problem(413, 'The body is larger than 8 MiB. Answer fewer messages at a time.'),
}

/** What consumers ask for, answered ahead of Next.js. */
export class ConsumeRoute {
  private readonly service: PullService

  constructor(runtime: Runtime) {
    this.service = new PullService(runtime)
  }

  /** `match` is of CONSUME.  */
  async answer(
    request: IncomingMessage,
    response: ServerResponse,
    actor: Actor,
    match: string[],
  ): Promise<void> {
    const [, group = '', topic = '', action] = match.map(decodeSegment)
    const name = { group, topic }
    if (request.url?.includes('?'))
      throw new Problem(400, 'Give the options in a JSON body, not in the address.')
    const read = <Schema extends z.ZodType>(schema: Schema) =>
      requestBodies.read(request, LIMIT, async (body) => parseOrRefuse(schema, parseJsonBody(body)))
    if (action === 'ack')
      return sendJson(response, 200, await this.service.acknowledge(name, await read(ackRequest)))

    if (action === 'commit')
      return sendJson(response, 200, await this.service.commit(name, await read(commitRequest)))

    const gone = new AbortController()
    response.once('close', () => response.writableEnded || gone.abort())
    const address = request.socket.remoteAddress ?? 'unknown'
    const callerOf = ({ consumer = address }) => ({ name: consumer, address, actor: actor.name })
    if (action === 'fetch') {
      const body = await read(fetchRequest)
      return sendMessages(
        request,
        response,
        await this.service.fetch(name, body, callerOf(body), gone.signal),
      )
    }
    const body = await read(pullRequest)
    sendMessages(request, response, await this.service.pull(name, body, callerOf(body), gone.signal))
  }

  close(): void {
    this.service.close()
  }
}
