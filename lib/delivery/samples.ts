import { z } from 'zod'
import type { Sql } from '@/lib/platform/postgres'
import { isoTime } from '@/lib/platform/schemas'
import { PROGRESS } from './progress'

export const SAMPLE_SECONDS = 5
const POINTS = 180

/** Notes the installation's totals. Several workers may call it; each period keeps its first sample. */
export async function takeSample(sql: Sql): Promise<void> {
  await sql.query(
    `WITH expired AS (DELETE FROM sample WHERE time < now() - interval '25 hours')
     INSERT INTO sample (time, published, delivered, failures, lag)
     SELECT now(), (SELECT coalesce(sum(next_offset), 0) FROM queue_head),
            coalesce(sum(delivered), 0), coalesce(sum(failures), 0), coalesce(sum(lag), 0)
     FROM (${PROGRESS}) progress
     HAVING NOT EXISTS (SELECT FROM sample WHERE time > now() - interval '${SAMPLE_SECONDS / 2} seconds')
     ON CONFLICT DO NOTHING`,
  )
}

export const chartPoint = z.object({
  time: isoTime,
  published: z.number().describe('Messages a second.'),
  delivered: z.number().describe('Messages a second.'),
  failures: z.number().describe('Failed attempts a second.'),
  lag: z.number().describe('The highest in the period.'),
})

export async function readChart(sql: Sql, minutes: number): Promise<z.output<typeof chartPoint>[]> {
  // A reset or a deletion lowers a total, which is no negative traffic.
  const growth = (total: string) => `greatest(${total} - lag(${total}) OVER by_time, 0) AS ${total}`
  const rate = (total: string) => `round(sum(${total}) / sum(seconds), 2)::float8 AS ${total}`
  const { rows } = await sql.query<z.output<typeof chartPoint>>(
    `SELECT iso(max(time)) AS time, ${rate('published')}, ${rate('delivered')}, ${rate('failures')}, max(waiting) AS lag
     FROM (
       SELECT time, lag AS waiting, extract(epoch FROM time - lag(time) OVER by_time) AS seconds,
              ${growth('published')}, ${growth('delivered')}, ${growth('failures')}
       FROM sample WHERE time > now() - make_interval(mins => $1) WINDOW by_time AS (ORDER BY time)
     ) steps WHERE seconds > 0 GROUP BY floor(extract(epoch FROM time) / $2) ORDER BY 1`,
    [minutes, Math.max(1, (minutes * 60) / POINTS)],
  )
  return rows
}
