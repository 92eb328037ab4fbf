import { isDeepStrictEqual } from 'node:util'
import { APPENDED, append, type Receipt } from '@/lib/log/append'
import type { NewMessage, TopicRef } from '@/lib/log/message'
import { type Sql, transaction } from '@/lib/platform/postgres'
import type { Runtime } from '@/lib/platform/runtime'
import type { Item } from '@/lib/sources/pollers/reading/items'
import type { Plan } from '@/lib/sources/pollers/reading/plan'
import { cursorText } from '@/lib/sources/pollers/reading/position'
import type { Step } from '@/lib/sources/pollers/reading/step'
import { type Claim, LeaseOver } from './leases'
import {
  fenceOf,
  forgetItems,
  keepNew,
  lockPoller,
  type PollRecord,
  savePoll,
  savePosition,
} from './poll-rows'

/** How far reading may run ahead of the commits, and how much one statement appends. */
const BYTES_AT_ONCE = 4 * 1024 * 1024
const ITEMS_AT_ONCE = 5_000
const SHOWN_CURSOR_LENGTH = 500

/** Commits pages while the next are fetched. Those that arrive during one commit share the next. */
export class Committer {
  record: PollRecord
  /** Failures in a row. A page that only repeats what is known does not end them, or a later page could fail for ever. */
  errors: number
  isRecorded = false
  private waiting: Step[] = []
  private waitingShare = 0
  private underWay: Promise<void> | undefined
  private fault: unknown

  constructor(
    private readonly runtime: Runtime,
    private readonly claim: Claim,
    private readonly plan: Plan,
  ) {
    const cursor = cursorText(plan, claim.position).slice(0, SHOWN_CURSOR_LENGTH)
    const counts = { pages: 0, items: 0, repeats: 0, ranges: [] }
    this.record = { startedAt: new Date(), cursorBefore: cursor, cursorAfter: cursor, ...counts }
    this.errors = claim.errors
  }

  /** Resolves when there is room for another page. */
  async add(step: Step): Promise<void> {
    if (this.fault) throw this.fault
    this.waiting.push(step)
    for (const item of step.items) this.waitingShare += shareOf(item)
    this.commitWaiting()
    if (this.waitingShare >= 1) await this.underWay
  }

  /** Resolves when everything is committed. */
  async flush(): Promise<void> {
    while (this.underWay) await this.underWay
    if (this.fault) throw this.fault
  }

  private commitWaiting(): void {
    if (this.underWay || this.waiting.length === 0) return
    const steps = this.waiting
    this.waiting = []
    this.waitingShare = 0
    this.underWay = this.commit(steps).then(
      () => {
        this.underWay = undefined
        this.commitWaiting()
      },
      (error) => {
        this.underWay = undefined
        this.fault = error
      },
    )
  }

  private async commit(steps: Step[]): Promise<void> {
    const { claim, plan, runtime } = this
    const { position, next, forgetBelow } = steps.at(-1) as Step
    const record = { ...this.record, cursorAfter: cursorText(plan, position).slice(0, SHOWN_CURSOR_LENGTH) }
    const given = steps.flatMap(({ items }) => items)
    const isUnchanged =
      position === claim.position || isDeepStrictEqual(JSON.parse(JSON.stringify(position)), claim.position)
    record.pages += steps.length
    for (const { repeats } of steps) record.repeats += repeats
    let added = 0
    const recovers = () => added > 0 || next !== 'page'

    if (given.length > 0 || forgetBelow !== undefined || !isUnchanged) {
      await transaction(runtime.sql, async (sql) => {
        if ((await lockPoller(sql, ...fenceOf(claim))).length === 0) throw new LeaseOver()
        for (const slice of slicesOf(given)) added += await this.publish(sql, slice, record)
        if (forgetBelow !== undefined) await forgetItems(sql, claim.id, forgetBelow)
        await savePosition(sql, ...fenceOf(claim), position, added, recovers())
        if (record.items > 0) await savePoll(sql, claim, record, !this.isRecorded)
      })
      claim.position = position
      this.isRecorded = record.items > 0
    }
    this.record = record
    if (recovers()) this.errors = 0
    if (added > 0) runtime.hints.send(APPENDED, (claim.topic as TopicRef).id)
  }

  private async publish(sql: Sql, given: Item[], record: PollRecord): Promise<number> {
    const { id, name: poller, epoch, topic } = this.claim
    const items = this.plan.remembers ? await keepNew(sql, id, given) : given
    record.repeats += given.length - items.length
    if (items.length === 0) return 0
    const poll = String(epoch)
    const messages = items.map(
      ({ key, body, index }): NewMessage => ({
        key,
        body,
        envelope: { contentType: 'application/json', origin: { type: 'poller', poller, poll, index } },
      }),
    )
    const [receipt] = await append(sql, topic as TopicRef, [messages])
    record.items += items.length
    record.ranges = joined(record.ranges, receipt?.ranges ?? [])
    return items.length
  }
}

const shareOf = ({ body }: Item) => Math.max(body.length / BYTES_AT_ONCE, 1 / ITEMS_AT_ONCE)

function* slicesOf(items: Item[]): Generator<Item[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    for (let share = 0; end < items.length && share < 1.5; end++) share += shareOf(items[end] as Item)
    yield items.slice(start, end)
  }
}

function joined(earlier: Receipt['ranges'], added: Receipt['ranges']): Receipt['ranges'] {
  const ranges = [...earlier]
  for (const range of added) {
    const place = ranges.findLastIndex(({ queue }) => queue === range.queue)
    const last = ranges[place]
    if (last && last.firstOffset + last.count === range.firstOffset)
      ranges[place] = { ...last, count: last.count + range.count }
    else ranges.push(range)
  }
  return ranges
}
