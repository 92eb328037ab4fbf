import { stringifyJson } from './json'

const MAX_MESSAGE_BYTES = 4 * 1024 * 1024

export interface SendOptions {
  /** Messages that share a key stay in order. */
  key?: string | undefined
  /** Unless given: text/plain for a string, application/octet-stream for bytes, else application/json. */
  contentType?: string | undefined
  properties?: Record<string, string> | undefined
}

export interface DelayOptions extends SendOptions {
  /** When it is first due. */
  at: Date | string
  /** Again after `every` seconds, or after gaps of base, base², base³… seconds. */
  repeat?: ({ every: number } | { base: number }) & { times?: number; until?: Date | string }
}

export interface Content {
  body: string
  encoding: 'utf8' | 'base64'
  contentType: string
}

/** A copy, so that the caller may change what it passed. */
export function contentOf(value: unknown, contentType: string | undefined): Content {
  const content = encode(value instanceof ArrayBuffer ? new Uint8Array(value) : value)
  if (!content.body) throw new TypeError('A message cannot be empty')
  if (Buffer.byteLength(content.body, content.encoding) > MAX_MESSAGE_BYTES) {
    throw new RangeError('A message can be at most 4 MiB. Split it, or send a link to it')
  }
  if (contentType) content.contentType = contentType
  return content
}

function encode(value: unknown): Content {
  if (typeof value === 'string')
    return { body: value, encoding: 'utf8', contentType: 'text/plain; charset=utf-8' }
  if (!ArrayBuffer.isView(value)) {
    return { body: stringifyJson(value) ?? '', encoding: 'utf8', contentType: 'application/json' }
  }
  const body = Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64')
  return { body, encoding: 'base64', contentType: 'application/octet-stream' }
}

// fetch writes each character of a header as one byte, and Millrace reads them as UTF-8.
const headerText = (text: string) => Buffer.from(text).toString('latin1')

export function delayHeaders({ at, repeat, key, properties }: DelayOptions): Record<string, string> {
  if (key && /^\s|\s$|\p{Cc}/u.test(key)) {
    throw new TypeError(
      "A delayed message's key cannot hold control characters, or begin or end with a space",
    )
  }
  return {
    'millrace-deliver-at': typeof at === 'string' ? at : at.toISOString(),
    ...(repeat && { 'millrace-repeat': JSON.stringify(repeat) }),
    ...(key && { 'millrace-key': headerText(key) }),
    ...(properties && { 'millrace-properties': headerText(JSON.stringify(properties)) }),
  }
}
