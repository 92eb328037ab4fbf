// What the end of a list does to the cursor, and to the fingerprints that are kept.
import Big from 'big.js'
import { PollFailure } from '@/lib/sources/pollers/failure'
import type { Taken } from './items'
import { later, lookBack } from './marks'
import type { Plan } from './plan'
import { atFirstPage, type Position } from './position'
import type { Step } from './step'

const DAY_MS = 86_400_000
const DAYS_AN_IDENTITY_IS_KEPT = 30

/**
 * Without a cursor, a fingerprint is marked with when it was last met. That of a whole item goes
 * with the first sweep that lacks it, so that an item that changes and changes back is new again.
 */
export const markForNow = ({ idPath }: Plan, { sweeps = 0 }: Position, now: number): string =>
  String(idPath ? Math.floor(now / DAY_MS) : sweeps)

export function endSweep(
  plan: Plan,
  position: Position,
  onLastPage: number,
  now: number,
): Pick<Step, 'position' | 'next' | 'forgetBelow'> {
  if (plan.cursor) return advanceCursor(plan, position, (position.pages ?? 0) + Math.sign(onLastPage))
  // A list that comes back empty for a moment must not make everything new again.
  const sawItems = (position.read ?? 0) + onLastPage > 0
  const oldest = Number(markForNow(plan, position, now)) - (plan.idPath ? DAYS_AN_IDENTITY_IS_KEPT : 0)
  return {
    position: plan.resumes ? position : { sweeps: (position.sweeps ?? 0) + 1 },
    next: 'wait',
    forgetBelow: plan.remembers && sawItems ? String(oldest) : undefined,
  }
}

/** A time after the sweep began proves nothing about the pages that were read before it. */
function reached({ cursor }: Plan, { high, began = 0 }: Position): string | undefined {
  return high !== undefined && cursor?.type === 'timestamp' ? String(Math.min(Number(high), began)) : high
}

const rises = (mark: string | undefined, { cursor }: Position): mark is string =>
  mark !== undefined && (cursor === undefined || new Big(mark).gt(cursor))

function advanceCursor(plan: Plan, position: Position, pages: number): ReturnType<typeof endSweep> {
  const { paging, cursor } = plan
  const start = { ...atFirstPage(position), unconfirmed: undefined }
  const mark = position.unconfirmed ?? reached(plan, position)
  if (!cursor || !rises(mark, position)) return { position: start, next: 'wait' }

  // An item that changes during a sweep can shift another onto a page that was read, or land there itself.
  const mayHaveMissed =
    pages > 1 && (cursor.type === 'number' || paging.type === 'offset' || paging.type === 'page')
  if (mayHaveMissed && position.unconfirmed === undefined)
    return { position: { ...start, unconfirmed: mark }, next: 'sweep' }

  const floor = later(position.floor, lookBack(cursor, mark, paging.type !== 'none'))
  // Without paging, the cursor is what leads to the next page.
  const leadsOn = paging.type === 'none' && cursor.param !== undefined && mark === position.high
  return { position: { ...start, cursor: mark, floor }, next: leadsOn ? 'sweep' : 'wait', forgetBelow: floor }
}

/** Without paging, a full page may hide items that the cursor would pass or never reach. */
export function refuseOverflow(
  plan: Plan,
  position: Position,
  count: number,
  { items, ascending }: Taken,
): void {
  if (plan.paging.type !== 'none' || !plan.limitParam || count < plan.itemLimit) return
  if (ascending ? rises(position.high, position) : items.length < count) return
  throw new PollFailure(
    ascending
      ? 'The page is full of items that are known, so the cursor cannot get past them. Set up paging, ask for more items a page, or shorten the lookback'
      : 'The page is full and not sorted from old to new, so older items may be missing from it. Set up paging, or have the API sort it',
  )
}
