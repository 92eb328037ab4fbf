import { isIPv6 } from 'node:net'

/** Where a browser on the same machine finds a server that listens here. */
export function localAddress(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://localhost:${port}`
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`
}
