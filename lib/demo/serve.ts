import { warnSparingly } from '@/lib/platform/logger'
import type { Runtime } from '@/lib/platform/runtime'
import { hosting } from './hosting'
import { DEMO_REMOVED, readDemo } from './record'
import type { Services } from './services'

const LOOK_MS = 30_000

/** Keeps the services up until the process stops or any process removes the demo. */
export function serve(
  runtime: Runtime,
  services: Services,
  sealedKey: string,
  after?: () => Promise<void>,
): void {
  let looking = Promise.resolve()
  let stopped: Promise<void> | undefined

  function look(): void {
    looking = looking
      .then(async () => {
        if (stopped) return
        if ((await readDemo(runtime.sql))?.sealedKey === sealedKey) await services.forgetUploads()
        else stop().catch(warn)
      })
      .catch(warn)
  }
  const timer = setInterval(look, LOOK_MS)
  const stopListening = runtime.hints.on(DEMO_REMOVED, 'all', look)

  function stop(): Promise<void> {
    clearInterval(timer)
    stopListening()
    stopped ??= looking.then(services.close).then(after)
    return stopped
  }
  hosting.stop = stop
}

const warn = (error: unknown) => warnSparingly("The demo's simulator could not be looked after", error)
