// How subscriptions appear in the audit log.
import { createHmac } from 'node:crypto'
import { audit, type Change } from '@/lib/platform/audit'
import type { Sql } from '@/lib/platform/postgres'
import { maskSecrets } from '@/lib/platform/secret-fields'
import type { Vault } from '@/lib/platform/vault'
import { type SinkSettings, sinkSettings } from '@/lib/sinks/kinds'
import { deliverySettings } from './settings'

export const subscriptionResource = ({ group, topic }: { group: string; topic: string }) =>
  `${group}/${topic}`

/** While the subscription still exists. */
export async function auditSubscription(sql: Sql, id: number, change: Omit<Change, 'resource'>) {
  const { rows } = await sql.query<{ group: string; topic: string }>(
    `SELECT g.name AS "group", t.name AS topic FROM subscription s
     JOIN consumer_group g ON g.id = s.group_id JOIN topic t ON t.id = s.topic_id WHERE s.id = $1`,
    [id],
  )
  for (const name of rows) await audit(sql, { ...change, resource: subscriptionResource(name) })
}

/** A webhook's path is often its secret, so only a fingerprint of it is kept, by which a change still shows. */
export function auditedSettings(vault: Vault, sink: SinkSettings, settings: unknown) {
  const hidePath = (_: string, value: unknown) => {
    const url = typeof value === 'string' && /^https?:/i.test(value) && URL.parse(value)
    if (!url || url.href === `${url.origin}/`) return value
    const fingerprint = createHmac('sha256', vault.derive('audit')).update(url.href).digest('hex')
    return `${url.origin}/… (${fingerprint.slice(0, 6)})`
  }
  const shown: unknown = JSON.parse(JSON.stringify(maskSecrets(sinkSettings, sink), hidePath))
  return { sink: shown, ...deliverySettings.parse(settings) }
}

/** Records subscriptions that are about to be deleted, each with the settings that it had. */
export async function auditDeletions(sql: Sql, vault: Vault, ids: number[]): Promise<void> {
  const { rows } = await sql.query<{ id: number; settings: unknown; sealed: string }>(
    'SELECT id, settings, sealed_sink AS sealed FROM subscription WHERE id = ANY($1) ORDER BY id',
    [ids],
  )
  for (const { id, settings, sealed } of rows) {
    const before = auditedSettings(vault, sinkSettings.parse(vault.unseal(sealed)), settings)
    await auditSubscription(sql, id, { action: 'subscription.delete', before })
  }
}
