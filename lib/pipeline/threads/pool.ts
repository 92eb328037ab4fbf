import { availableParallelism } from 'node:os'
import { LRUCache } from 'lru-cache'
import type { Reply, Task } from './protocol'
import { PipelineThread } from './thread'

const CORES = Math.min(availableParallelism(), 8)
const USUAL_THREADS = Math.max(1, CORES - 1)
const MOST_THREADS = CORES + 4
const MOST_SLOW_THREADS = Math.ceil(CORES / 2)
const SLOW_TASK_MS = 250
// A task that has waited this long is behind a slow one, and gets a thread of its own.
const PATIENCE_MS = 100
const IDLE_MS = 60_000

interface Waiter {
  slow: boolean
  since: number
  start(thread: PipelineThread): void
}

/**
 * Shares threads among all pipelines of a process. Tasks are short and served in order. Pipelines
 * whose last task was slow get only half of the cores between them, and never the others' threads.
 */
export class ThreadPool {
  private readonly waiting = new Set<Waiter>()
  private readonly idle: { thread: PipelineThread; timer: NodeJS.Timeout }[] = []
  private readonly slowPipelines = new LRUCache<string, true>({ max: 256 })
  private busy = 0
  private busySlow = 0
  private grownAt = 0
  private timer: NodeJS.Timeout | undefined

  /** `signal` withdraws a task that has not begun. */
  async run(task: Task, signal: AbortSignal): Promise<Reply> {
    const slow = this.slowPipelines.has(task.pipeline)
    const thread = await this.acquire(slow, signal)
    try {
      const reply = await thread.run(task)
      if (reply.ms > SLOW_TASK_MS) this.slowPipelines.set(task.pipeline, true)
      else this.slowPipelines.delete(task.pipeline)
      this.rest(thread)
      return reply
    } catch (error) {
      this.slowPipelines.set(task.pipeline, true)
      thread.end()
      throw error
    } finally {
      this.busy--
      if (slow) this.busySlow--
      this.dispatch()
    }
  }

  private acquire(slow: boolean, signal: AbortSignal): Promise<PipelineThread> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const withdraw = () => {
        this.waiting.delete(waiter)
        reject(signal.reason)
      }
      const start = (thread: PipelineThread) => {
        signal.removeEventListener('abort', withdraw)
        resolve(thread)
      }
      const waiter = { slow, since: performance.now(), start }
      signal.addEventListener('abort', withdraw, { once: true })
      this.waiting.add(waiter)
      this.dispatch()
    })
  }

  private dispatch(): void {
    clearTimeout(this.timer)
    for (const waiter of this.waiting) {
      if (waiter.slow && this.busySlow >= MOST_SLOW_THREADS) continue
      const thread = this.wake() ?? this.grow(waiter)
      if (!thread) {
        this.timer = setTimeout(() => this.dispatch(), PATIENCE_MS / 2).unref()
        return
      }
      this.waiting.delete(waiter)
      this.busy++
      if (waiter.slow) this.busySlow++
      waiter.start(thread)
    }
  }

  private grow({ since }: Waiter): PipelineThread | undefined {
    const now = performance.now()
    const impatient = now - Math.max(since, this.grownAt) > PATIENCE_MS && this.busy < MOST_THREADS
    if (this.busy - this.busySlow >= USUAL_THREADS && !impatient) return undefined
    this.grownAt = now
    return new PipelineThread()
  }

  private wake(): PipelineThread | undefined {
    const rested = this.idle.pop()
    clearTimeout(rested?.timer)
    return rested?.thread
  }

  private rest(thread: PipelineThread): void {
    // Threads wake from the end, so the one whose time is up is always the first.
    const timer = setTimeout(() => this.idle.shift()?.thread.end(), IDLE_MS).unref()
    this.idle.push({ thread, timer })
  }
}
