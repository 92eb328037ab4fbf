import { createHmac } from 'node:crypto'
import type { Vault } from './vault'

/** A URL's path or query is often a secret, so the audit log keeps only a fingerprint, by which a change still shows. */
export function withUrlsHidden(vault: Vault, settings: object): object {
  const hidePath = (_: string, value: unknown) => {
    const url = typeof value === 'string' && /^https?:/i.test(value) && URL.parse(value)
    if (!url || url.href === `${url.origin}/`) return value
    const fingerprint = createHmac('sha256', vault.derive('audit')).update(url.href).digest('hex')
    return `${url.origin}/… (${fingerprint.slice(0, 6)})`
  }
  return JSON.parse(JSON.stringify(settings, hidePath))
}
