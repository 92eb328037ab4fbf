import { z } from 'zod'
import { onlyRow, type Sql, transaction } from '@/lib/platform/postgres'
import type { Runtime } from '@/lib/platform/runtime'
import { SUBSCRIPTION_CHANGED } from './hints'
import { PROGRESS } from './progress'

export const removalView = z
  .object({
    subscriptions: z.number(),
    waiting: z.number().describe('Messages that will now never be delivered to it.'),
    deadLetters: z.number(),
  })
  .describe('What went with it. Topics keep their messages.')
type Removal = z.output<typeof removalView>

export function deleteSubscription(runtime: Runtime, id: number): Promise<Removal> {
  return remove(runtime, async () => [id])
}

export function deleteGroup(runtime: Runtime, groupId: number): Promise<Removal> {
  const subscriptionsOf = async (sql: Sql) => {
    await sql.query('SELECT FROM consumer_group WHERE id = $1 FOR UPDATE', [groupId])
    const { rows } = await sql.query<{ id: number }>('SELECT id FROM subscription WHERE group_id = $1', [
      groupId,
    ])
    return rows.map(({ id }) => id)
  }
  return remove(runtime, subscriptionsOf, (sql) =>
    sql.query('DELETE FROM consumer_group WHERE id = $1', [groupId]),
  )
}

async function remove(
  { sql: pool, hints }: Runtime,
  choose: (sql: Sql) => Promise<number[]>,
  then?: (sql: Sql) => Promise<unknown>,
): Promise<Removal> {
  const { ids, ...removal } = await transaction(pool, async (sql) => {
    const ids = await choose(sql)
    await sql.query('SELECT FROM subscription WHERE id = ANY($1) ORDER BY id FOR UPDATE', [ids])
    const { rows } = await sql.query<Removal>(
      `SELECT count(*) AS subscriptions, coalesce(sum(lag), 0)::bigint AS waiting,
              coalesce(sum(dead), 0)::bigint AS "deadLetters"
       FROM (${PROGRESS}) progress WHERE id = ANY($1)`,
      [ids],
    )
    await sql.query('DELETE FROM subscription WHERE id = ANY($1)', [ids])
    await then?.(sql)
    return { ids, ...onlyRow(rows) }
  })
  for (const id of ids) hints.send(SUBSCRIPTION_CHANGED, id)
  return removal
}
