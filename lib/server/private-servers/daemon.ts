import type { ChildProcess } from 'node:child_process'
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { logger } from '@/lib/platform/logger'
import { messageOf, Problem } from '@/lib/platform/problem'
import { freePort, LOOPBACK, readLiveRecord, waitUntilGone, writeRecord } from '@/lib/server/process-record'

const START_ATTEMPTS = 5
// Both servers take this as "shut down now, cleanly".
const STOP_SIGNAL = 'SIGINT'

export interface PrivateServer {
  url: string
  stop(): Promise<void>
}

export interface Daemon {
  /** Also names its record and log in the data folder. */
  name: string
  url(port: number): string
  /** Must detach the child, so that Ctrl-C reaches it only after its clients have finished. */
  spawn(port: number, logDescriptor: number): ChildProcess
  /** Rejects while it is not ready. */
  ping(url: string): Promise<unknown>
}

/** Runs a server on a loopback port, and runs it again whenever it dies. With `join`, uses the running Millrace's. */
export async function startDaemon(dataDir: string, daemon: Daemon, join: boolean): Promise<PrivateServer> {
  const recordFile = path.join(dataDir, `${daemon.name.toLowerCase()}.pid`)
  const logFile = path.join(dataDir, `${daemon.name.toLowerCase()}.log`)
  if (join) {
    const live = await readLiveRecord(recordFile)
    if (!live)
      throw new Problem(503, `Millrace is running, but its ${daemon.name} is not. Try again shortly.`)
    return { url: daemon.url(live.port), stop: async () => {} }
  }
  await stopOrphan(recordFile, daemon.name)
  const port = await freePort()
  const url = daemon.url(port)
  let running: { child: ChildProcess; exited: Promise<unknown> } | undefined
  let stopping = false

  async function launch(): Promise<boolean> {
    const log = openSync(logFile, 'a', 0o600)
    const child = daemon.spawn(port, log)
    closeSync(log)
    let alive = true
    const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve)).then(() => {
      alive = false
    })
    running = { child, exited }
    if (child.pid) writeRecord(recordFile, { pid: child.pid, host: LOOPBACK, port })
    // Recovery after a crash takes as long as it takes, so only an exit ends the wait.
    while (alive) {
      if (await daemon.ping(url).then(Boolean, () => false)) return true
      await sleep(20)
    }
    return false
  }

  async function keepRunning(): Promise<void> {
    for (;;) {
      await running?.exited
      if (!stopping) await sleep(500)
      if (stopping) return
      logger.error(`${daemon.name} stopped; starting it again. Its log is ${logFile}`)
      await launch().catch((error) => logger.error(messageOf(error)))
    }
  }

  // The children of a killed server need a moment to notice, and block a new one until then.
  for (let attempt = 1; !(await launch()); attempt++) {
    if (attempt === START_ATTEMPTS) {
      const lastLines = readFileSync(logFile, 'utf8').trimEnd().split('\n').slice(-5).join('\n')
      throw new Problem(500, `${daemon.name} did not start. The end of ${logFile}:\n${lastLines}`)
    }
    await sleep(attempt * 200)
  }
  void keepRunning()

  return {
    url,
    async stop() {
      stopping = true
      running?.child.kill(STOP_SIGNAL)
      await running?.exited
      rmSync(recordFile, { force: true })
    },
  }
}

async function stopOrphan(recordFile: string, name: string): Promise<void> {
  const orphan = await readLiveRecord(recordFile)
  if (!orphan) return
  process.kill(orphan.pid, STOP_SIGNAL)
  if (await waitUntilGone(orphan, 60_000)) return
  throw new Problem(
    500,
    `The ${name} of an earlier run (process ${orphan.pid}) does not stop. End it and start again.`,
  )
}
