import { once } from 'node:events'
import path from 'node:path'
import { Worker } from 'node:worker_threads'
import { codeOf } from '@/lib/platform/problem'
import { IN_SCRIPT, MESSAGE, NO_MESSAGE, type Reply, type Task } from './protocol'

// Counted in ticks, so that a pause of the whole process is not taken for a hang.
const TICK_MS = 250
const HUNG_TICKS = 20
export const HUNG_SECONDS = (TICK_MS * HUNG_TICKS) / 1000

/** One message cost the thread its life. */
export class Overrun extends Error {
  constructor(
    readonly limit: 'time' | 'memory',
    readonly index: number,
    readonly inScript: boolean,
  ) {
    super(`A message overran the pipeline's ${limit} limit`)
  }
}

/** A thread that runs pipelines, one task at a time. It is ended if it hangs where QuickJS cannot be interrupted. */
export class PipelineThread {
  private readonly doing = new Int32Array(new SharedArrayBuffer(8)).fill(NO_MESSAGE)
  private readonly lost = new AbortController()
  private readonly worker = new Worker(path.join(import.meta.dirname, 'script-thread.js'), {
    workerData: this.doing,
    resourceLimits: { maxOldGenerationSizeMb: 512, stackSizeMb: 16 },
  })

  constructor() {
    this.worker.unref()
    // A task under way hears of it through `once`; a later one must not wait for a thread that is gone.
    this.worker.on('error', (error) => this.lost.abort(error))
  }

  /** After a rejection the thread is of no more use. */
  async run(task: Task): Promise<Reply> {
    let [seen, ticks] = [NO_MESSAGE, 0]
    const watch = setInterval(() => {
      const index = Atomics.load(this.doing, MESSAGE)
      ticks = index === seen && index !== NO_MESSAGE ? ticks + 1 : 0
      seen = index
      if (ticks === HUNG_TICKS) this.lost.abort()
    }, TICK_MS).unref()
    try {
      this.worker.postMessage(task, [task.bodies])
      const [reply] = await once(this.worker, 'message', { signal: this.lost.signal })
      return reply
    } catch (error) {
      const [index = NO_MESSAGE, inScript] = [this.doing[MESSAGE], this.doing[IN_SCRIPT] === 1]
      const hung = ticks >= HUNG_TICKS
      const overran = hung || codeOf(this.lost.signal.reason) === 'ERR_WORKER_OUT_OF_MEMORY'
      if (!overran || index === NO_MESSAGE) throw error
      throw new Overrun(hung ? 'time' : 'memory', index, inScript)
    } finally {
      clearInterval(watch)
    }
  }

  end(): void {
    void this.worker.terminate()
  }
}
