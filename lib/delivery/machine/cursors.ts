import type { Position } from '@/lib/log/message'

export interface CursorState {
  queue: number
  nextOffset: number
  /** Offsets below `nextOffset` that are unfinished and have no row of their own, ascending. */
  unfinished: number[]
}

interface Cursor {
  next: number
  open: Set<number>
  finished: number
}

/** How far each queue has been read, and what of that is still open. */
export class Cursors {
  private readonly queues: Cursor[] = []

  constructor(states: readonly CursorState[]) {
    for (const { queue, nextOffset, unfinished } of states) {
      this.queues[queue] = { next: nextOffset, open: new Set(unfinished), finished: 0 }
    }
  }

  positions(): Position[] {
    return this.queues.map(({ next }, queue) => ({ queue, offset: next }))
  }

  open({ queue, offset }: Position): void {
    const cursor = this.queues[queue] as Cursor
    cursor.open.add(offset)
    if (offset >= cursor.next) cursor.next = offset + 1
  }

  /** The offset is finished, or a row now stands for it. */
  close({ queue, offset }: Position): void {
    this.queues[queue]?.open.delete(offset)
  }

  finish(position: Position): void {
    const cursor = this.queues[position.queue] as Cursor
    cursor.open.delete(position.offset)
    cursor.finished++
  }

  /**
   * Each cursor, with how many messages it finished since the last call. `compact` leaves out
   * what was only read ahead, as if it had not been read.
   */
  snapshot(compact: boolean): (CursorState & { finished: number })[] {
    return this.queues.map((cursor, queue) => {
      const unfinished = Array.from(Float64Array.from(cursor.open).sort())
      const { finished } = cursor
      let nextOffset = cursor.next
      while (compact && unfinished.at(-1) === nextOffset - 1) nextOffset = unfinished.pop() as number
      cursor.finished = 0
      return { queue, nextOffset, unfinished, finished }
    })
  }
}
