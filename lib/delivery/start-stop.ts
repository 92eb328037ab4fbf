import { setTimeout as sleep } from 'node:timers/promises'
import type { Runtime } from '@/lib/platform/runtime'
import { SUBSCRIPTION_CHANGED } from './hints'
import { DRAIN_MS } from './store/lease'

export async function startSubscription({ sql, hints }: Runtime, id: number): Promise<void> {
  await sql.query(
    'UPDATE subscription SET running = true, revision = revision + 1, due_at = now() WHERE id = $1 AND NOT running',
    [id],
  )
  hints.send(SUBSCRIPTION_CHANGED, id)
}

/**
 * Gives the turn under way time to record what it has sent, so that a stop repeats nothing. Once
 * this returns, that turn can commit no more.
 */
export async function stopSubscription({ sql, hints }: Runtime, id: number): Promise<void> {
  await sql.query(
    'UPDATE subscription SET running = false, revision = revision + 1 WHERE id = $1 AND running',
    [id],
  )
  hints.send(SUBSCRIPTION_CHANGED, id)
  const deadline = performance.now() + DRAIN_MS + 1_500
  while (performance.now() < deadline) {
    const turn = await sql.query(
      'SELECT FROM subscription WHERE id = $1 AND NOT running AND lease_until > now()',
      [id],
    )
    if (turn.rowCount === 0) break
    await sleep(20)
  }
  await sql.query(
    'UPDATE subscription SET epoch = epoch + 1, lease_until = NULL WHERE id = $1 AND NOT running',
    [id],
  )
}
