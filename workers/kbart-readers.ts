import path from 'node:path'
import { Worker } from 'node:worker_threads'
import type { ClaimedUpload } from '@/lib/sources/kbart/intake/upload-lease'
import type { ThreadNews } from './kbart-thread'

const IDLE_MS = 30_000

/** Threads that read uploads. One stays a while after its file, since starting takes longer than most files do. */
export class Readers {
  private readonly idle = new Map<Worker, NodeJS.Timeout>()

  constructor(private readonly databaseUrl: string) {}

  /** `done` resolves when the upload is settled or `stop` has been called. */
  read(upload: ClaimedUpload, onProgress: (share: number) => void) {
    const thread = this.take()
    let isBusy = true
    const done = new Promise<void>((resolve, reject) => {
      const onNews = (news: ThreadNews) => {
        if (news !== 'done') return onProgress(news)
        thread.off('message', onNews).off('error', reject).off('exit', resolve)
        if (isBusy) this.idle.set(thread, setTimeout(() => this.retire(thread), IDLE_MS).unref())
        isBusy = false
        resolve()
      }
      thread.on('message', onNews).on('error', reject).on('exit', resolve)
    })
    thread.postMessage(upload)
    const stop = () => {
      if (isBusy) this.retire(thread)
      isBusy = false
    }
    return { done, stop }
  }

  private take(): Worker {
    for (const [thread, timer] of this.idle) {
      clearTimeout(timer)
      this.idle.delete(thread)
      return thread
    }
    const thread = new Worker(path.join(import.meta.dirname, 'kbart-thread.js'), {
      workerData: this.databaseUrl,
      resourceLimits: { maxOldGenerationSizeMb: 512 },
    })
    thread.on('error', () => this.retire(thread)).unref()
    return thread
  }

  private retire(thread: Worker): void {
    this.idle.delete(thread)
    void thread.terminate()
  }
}
