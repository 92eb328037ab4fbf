import { z } from 'zod'
import { decodeCopy, encodeCopy } from '@/lib/log/batch-format'
import { parseSingle } from '@/lib/log/parse-publish'
import { transaction } from '@/lib/platform/postgres'
import { invalidFields } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { SELECTED, type Selection, unknownDeadLetter, valuesOf } from './dead-letters'
import { SUBSCRIPTION_CHANGED } from './hints'
import { AGAIN } from './machine/lane-name'

export const deadLetterEdit = z.strictObject({
  body: z
    .string()
    .describe('Takes the place of the body for this subscription. The topic keeps the original.'),
  encoding: z.enum(['utf8', 'base64']).default('utf8'),
})

/** The edit must be what its content type says, like any published body. */
export async function resendEdited(
  runtime: Runtime,
  id: number,
  edit: z.output<typeof deadLetterEdit>,
): Promise<void> {
  const letter = await runtime.db.deadLetter.findUnique({ where: { id } })
  if (!letter) throw unknownDeadLetter(id)
  const { key, envelope } = decodeCopy(Buffer.from(letter.message), { queue: 0, offset: 0 }, 0)
  const body = Buffer.from(edit.body, edit.encoding)
  if (body.toString(edit.encoding) !== edit.body) {
    throw invalidFields([{ field: 'body', message: `This is not valid ${edit.encoding}` }])
  }
  const message = encodeCopy(parseSingle(body, { envelope, key, keyPath: undefined }))
  await runtime.sql.query('UPDATE dead_letter SET message = $2 WHERE id = $1', [id, message])
  if ((await resendDeadLetters(runtime, { ids: [id], search: '' })) === 0) throw unknownDeadLetter(id)
}

/** Each gets fresh retries, and keeps its id and its past attempts. Returns how many. */
export function resendDeadLetters(runtime: Runtime, selection: Selection): Promise<number> {
  return removeDeadLetters(
    runtime,
    selection,
    `INSERT INTO retry (subscription_id, queue, "offset", lane, due_at, attempts, message, message_time, adopted)
     SELECT subscription_id, queue, "offset", CASE WHEN holds_lane THEN lane ELSE '${AGAIN}' || lane END,
            now(), attempts, message, message_time, false
     FROM removed`,
  )
}

/** They count as skipped. Returns how many. */
export function discardDeadLetters(runtime: Runtime, selection: Selection): Promise<number> {
  return removeDeadLetters(
    runtime,
    selection,
    `UPDATE subscription SET skipped = skipped + count
     FROM (SELECT subscription_id, count(*) FROM removed GROUP BY 1) counts WHERE id = subscription_id`,
  )
}

async function removeDeadLetters(
  { sql: pool, hints }: Runtime,
  selection: Selection,
  then: string,
): Promise<number> {
  const values = valuesOf(selection)
  const { ids, count } = await transaction(pool, async (sql) => {
    // Subscriptions are locked first and in order, as everywhere.
    const changed = await sql.query<{ id: number }>(
      `UPDATE subscription SET revision = revision + 1, due_at = now() WHERE id IN (
         SELECT id FROM subscription WHERE id IN (SELECT s.id FROM ${SELECTED}) ORDER BY id FOR NO KEY UPDATE)
       RETURNING id`,
      values,
    )
    const ids = changed.rows.map(({ id }) => id)
    const { rows } = await sql.query<{ count: number }>(
      `WITH removed AS (DELETE FROM dead_letter WHERE id IN (SELECT d.id FROM ${SELECTED} AND s.id = ANY($9)) RETURNING *),
            followed AS (${then})
       SELECT count(*) FROM removed`,
      [...values, ids],
    )
    return { ids, count: rows[0]?.count ?? 0 }
  })
  for (const id of ids) hints.send(SUBSCRIPTION_CHANGED, id)
  return count
}
