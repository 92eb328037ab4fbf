import { STATUS_CODES } from 'node:http'
import type { Exchange, OutboundRequest } from '@/lib/platform/outbound'

const SHOWN_BYTES = 2048

export function requestText(origin: string, { method, path, headers, body }: OutboundRequest): string {
  const lines = headers.flatMap((name, index) => (index % 2 === 0 ? [`${name}: ${headers[index + 1]}`] : []))
  return [`${method} ${origin}${path}`, ...lines, '', body?.toString('utf8', 0, SHOWN_BYTES) ?? ''].join('\n')
}

export function answerText(exchange: Exchange): string {
  if (exchange.kind !== 'answered') return exchange.reason
  const { status, headers, body } = exchange
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`)
  return [
    `${status} ${STATUS_CODES[status] ?? ''}`,
    ...lines,
    '',
    body.toString('utf8', 0, SHOWN_BYTES),
  ].join('\n')
}
