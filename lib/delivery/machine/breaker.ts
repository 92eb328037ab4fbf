const FAILING_MESSAGES = 20
const FIRST_PAUSE_MS = 125
const LONGEST_PAUSE_MS = 5_000

export interface BreakerState {
  downSince: number | null
  /** Messages that failed their first attempt since the last success. */
  failureStreak: number
}

/**
 * Tells an outage from bad messages. While the sink is down, one message at a time probes it and
 * no retries are spent. Only first failures count towards an outage: otherwise twenty known bad
 * messages would look like one whenever they retried together, and would never die.
 */
export class Breaker implements BreakerState {
  downSince: number | null
  failureStreak: number
  /** The first probe goes at once, since a run of bad messages is the likelier cause. */
  nextProbeAt = 0
  private failedProbes = 0

  constructor(state: BreakerState) {
    this.downSince = state.downSince
    this.failureStreak = state.failureStreak
  }

  get isDown(): boolean {
    return this.downSince !== null
  }

  answered(): void {
    this.downSince = null
    this.failureStreak = 0
    this.probeSoon()
  }

  probeSoon(): void {
    this.failedProbes = 0
    this.nextProbeAt = 0
  }

  messageFailed(now: number): void {
    if (!this.isDown && ++this.failureStreak >= FAILING_MESSAGES) this.trip(now)
  }

  trip(now: number): void {
    this.downSince ??= now
  }

  probeFailed(now: number): void {
    this.nextProbeAt = now + Math.min(FIRST_PAUSE_MS * 2 ** this.failedProbes++, LONGEST_PAUSE_MS)
  }
}
