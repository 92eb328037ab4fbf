import { isUtf8 } from 'node:buffer'
import type { IncomingMessage } from 'node:http'
import { Problem } from '@/lib/platform/problem'

const MAX_HEADER_TEXT = 255

export function shortHeader(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name]?.toString()
  if (!value || value.length <= MAX_HEADER_TEXT) return value || undefined
  throw new Problem(400, `The ${name} header is longer than ${MAX_HEADER_TEXT} characters.`)
}

/** Node reads headers as Latin-1, which is what `fetch` sends; curl and most others send UTF-8. */
export function textHeader(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name]?.toString()
  if (!value) return undefined
  const bytes = Buffer.from(value, 'latin1')
  return isUtf8(bytes) ? bytes.toString() : value
}
