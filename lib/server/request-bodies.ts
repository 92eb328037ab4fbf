import { isUtf8 } from 'node:buffer'
import type { IncomingMessage } from 'node:http'
import { messageOf, Problem } from '@/lib/platform/problem'

const MAX_HELD_BYTES = 256 * 1024 * 1024
const busy = () =>
  new Problem(503, 'Millrace is busy storing other messages. Nothing was stored; try again.', {
    retryAfterSeconds: 1,
  })

/** An empty body counts as `{}`. */
export function parseJsonBody(body: Buffer): unknown {
  if (!isUtf8(body)) throw new Problem(400, 'The body is not valid JSON: it is not UTF-8.')
  try {
    return JSON.parse(body.toString().trim() || '{}')
  } catch (error) {
    throw new Problem(400, `The body is not valid JSON: ${messageOf(error)}`)
  }
}

/** Reads request bodies under one memory budget, so that a slow database cannot fill the process. */
class RequestBodies {
  private held = 0

  /** The body counts against the budget until `use` has settled. */
  async read<Result>(
    request: IncomingMessage,
    limit: { bytes: number; refusal(): Problem },
    use: (body: Buffer) => Promise<Result>,
  ): Promise<Result> {
    const declared = Number(request.headers['content-length'] ?? 0)
    if (declared > limit.bytes) throw limit.refusal()
    if (this.held + declared > MAX_HELD_BYTES) throw busy()
    let bytes = 0
    try {
      const body = await new Promise<Buffer>((resolve, reject) => {
        const chunks: Buffer[] = []
        const collect = (chunk: Buffer) => {
          chunks.push(chunk)
          bytes += chunk.length
          this.held += chunk.length
          if (bytes <= limit.bytes && this.held <= MAX_HELD_BYTES) return
          request.off('data', collect)
          chunks.length = 0
          reject(bytes > limit.bytes ? limit.refusal() : busy())
        }
        const cutOff = () => reject(new Problem(400, 'The request was cut off. Nothing was stored.'))
        if (request.destroyed) return cutOff()
        request.on('data', collect).on('error', cutOff)
        request.on('end', () =>
          resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks.splice(0))),
        )
      })
      return await use(body)
    } finally {
      this.held -= bytes
    }
  }
}

export const requestBodies = new RequestBodies()
