import { CronExpressionParser } from 'cron-parser'
import { messageOf } from '@/lib/platform/problem'

const LONGEST_WAIT_MS = 366 * 86_400_000

export interface Timing {
  delayMs: number
  backoffBase: number
  backoffExponent: number
  backoffMaxRetries: number
  cron?: string
  timeZone: string
}

/** The wait after the `errors`-th failure in a row, or undefined if that one deactivates the poller. */
export function waitAfterFailure(timing: Timing, errors: number, retryAfterMs = 0): number | undefined {
  const { delayMs, backoffBase, backoffExponent, backoffMaxRetries } = timing
  if (errors > backoffMaxRetries) return undefined
  return lengthened(Math.round(delayMs * backoffBase * errors ** backoffExponent), retryAfterMs)
}

export const backoffTimetable = (timing: Timing): number[] =>
  Array.from({ length: timing.backoffMaxRetries }, (_, before) => waitAfterFailure(timing, before + 1) ?? 0)

/** The wait after a poll that reached the end at `now`. */
export function waitAfterEnd({ delayMs, cron, timeZone }: Timing, now: number, retryAfterMs = 0): number {
  return Math.max(cron ? nextTime(cron, timeZone, now) - now : delayMs, lengthened(0, retryAfterMs))
}

const lengthened = (ms: number, retryAfterMs: number) => Math.min(Math.max(ms, retryAfterMs), LONGEST_WAIT_MS)

// The seed keeps an "H" field on the same value from one poll to the next.
const nextTime = (cron: string, tz: string, currentDate: number) =>
  CronExpressionParser.parse(cron, { tz, currentDate, hashSeed: cron }).next().getTime()

export function cronFault(cron: string, timeZone: string): string | undefined {
  const advice = 'Use five fields, such as */15 * * * *'
  // The parser would fill in what is missing.
  if (!cron.startsWith('@') && cron.split(/\s+/).length < 5) return advice
  try {
    nextTime(cron, timeZone, Date.now())
    return undefined
  } catch (error) {
    return `${advice} (${messageOf(error)})`
  }
}

export function isTimeZone(timeZone: string): boolean {
  try {
    return timeZone === 'UTC' || Boolean(new Intl.DateTimeFormat('en', { timeZone }))
  } catch {
    return false
  }
}
