// Without paging, a page that the API has cut short hides items. These checks keep that from going unnoticed.
import Big from 'big.js'
import { PollFailure } from '@/lib/sources/pollers/failure'
import type { Answer } from './fetch-page'
import type { Taken } from './items'
import { stepOf } from './marks'
import { nextInLinkHeader } from './next-page'
import { IN_PAGE, type Plan } from './plan'
import { atFirstPage, type Position } from './position'
import { rises } from './sweep'

/** Smaller pages are of one size by chance too often. */
const SMALLEST_GUESSED_CAP = 10
const STUCK =
  'One page cannot hold all the items at the cursor, so the cursor cannot get past them. Set up paging, ask for more items a page, or shorten the lookback'

/** Where the answer says that its list goes on, if it does. */
export function signOfMore({ signs }: Plan, answer: Answer, texts: (string | undefined)[], count: number) {
  if (/next/i.test(String(answer.headers.link)) && nextInLinkHeader(answer)) return 'its Link header'
  return signs.find(({ saysMore }, place) => saysMore(texts[IN_PAGE.signs + place] ?? '', count))?.path
}

/** Whether the API is sent the cursor, and seems to heed it. */
const isFiltered = ({ cursor }: Plan, { floor }: Position, { low }: Taken) =>
  cursor?.param !== undefined && (floor === undefined || low?.plus(stepOf(cursor)).gte(floor) === true)

export function refuseHiddenItems(
  plan: Plan,
  before: Position,
  count: number,
  taken: Taken,
  sign?: string,
): void {
  const { cursor } = plan
  const isFull = plan.limitParam !== undefined && count === plan.itemLimit
  const { ascending, descending, low } = taken
  const advances = rises(taken.high?.toFixed(), before)
  if (before.expectsMore && !advances) throw new PollFailure(STUCK)
  if (count === 0) return
  // A page of one value does not show which way the list is sorted, so the cursor may not move on it.
  const fillsPage = descending && (isFull ? count > 1 : sign !== undefined && count >= SMALLEST_GUESSED_CAP)
  if (cursor && ascending && (fillsPage || (isFull && !advances))) throw new PollFailure(STUCK)
  // The cursor leads on to the rest.
  if (ascending && isFiltered(plan, before, taken)) return

  const reachesKnown = before.cursor !== undefined && low?.lt(before.cursor) === true
  if (cursor && descending && reachesKnown) return
  if (sign)
    throw new PollFailure(
      `The answer says at ${sign} that the list goes on, but the poller reads one page. Set up paging, or choose to read this page only`,
    )
  const seemsFull =
    descending && count >= SMALLEST_GUESSED_CAP && count === before.largest && rises(low?.toFixed(), before)
  if (cursor && !ascending && (isFull || seemsFull))
    throw new PollFailure(
      'The page is full and not sorted from old to new, so older items may be missing from it. Set up paging, or have the API sort it',
    )
}

/**
 * A page that brings nothing later looks the same whether the source is idle or the API has cut it
 * short. So if no page was ever larger, the next request asks for what lies past the cursor.
 */
export function probeAfter(plan: Plan, before: Position, count: number, taken: Taken): Position | undefined {
  const { cursor } = plan
  if (!cursor || before.cursor === undefined || rises(taken.high?.toFixed(), before)) return undefined
  if (count < Math.max(before.largest ?? 0, 2) || !isFiltered(plan, before, taken)) return undefined
  const probe = new Big(before.cursor).plus(stepOf(cursor))
  // Some APIs refuse a time that is still to come.
  if (cursor.type === 'timestamp' && probe.gt(before.began ?? 0)) return undefined
  return { ...atFirstPage(before), probe: probe.toFixed() }
}

/** A probe publishes nothing. What it saw may only just have come, so the usual request gets another try. */
export function afterProbe(before: Position, { high }: Taken) {
  const expectsMore = rises(high?.toFixed(), before) || undefined
  return { position: { ...atFirstPage(before), expectsMore }, next: expectsMore ? 'page' : 'wait' } as const
}
