import { isUtf8 } from 'node:buffer'
import type { JSONValue } from 'json-p3'
import type { NewMessage } from '@/lib/log/message'
import { isJson } from '@/lib/log/parse-publish'

/** The body as text, if its type or its first character says JSON: `curl -d` sends JSON as a form. */
export function jsonIn({ body, envelope }: NewMessage): string | undefined {
  if (!isUtf8(body)) return undefined
  const text = body.toString()
  return /^\s*[[{]/.test(text) || isJson(envelope.contentType) ? text : undefined
}

/** Undefined if it is not JSON after all. */
export function parsedOrNothing(json: string): JSONValue {
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}
