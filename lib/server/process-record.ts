import { randomInt } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf } from '@/lib/platform/problem'

export const LOOPBACK = '127.0.0.1'

/** Notes a server that was started, so that the next start can tell whether it still runs. */
export interface ProcessRecord {
  pid: number
  host: string
  port: number
}

export function writeRecord(file: string, { pid, host, port }: ProcessRecord): void {
  writeFileSync(file, `${pid} ${host} ${port}\n`)
}

/** A process id alone proves nothing after a reboot, so the port must be taken as well. */
export async function readLiveRecord(file: string): Promise<ProcessRecord | undefined> {
  const [pid, host = '', port] = existsSync(file) ? readFileSync(file, 'utf8').trim().split(' ') : []
  const record = { pid: Number(pid), host, port: Number(port) }
  return record.port > 0 && (await isLive(record)) ? record : undefined
}

export async function waitUntilGone(record: ProcessRecord, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms
  while (await isLive(record)) {
    if (performance.now() > deadline) return false
    await sleep(20)
  }
  return true
}

async function isLive({ pid, host, port }: ProcessRecord): Promise<boolean> {
  if (pid === process.pid) return false
  try {
    process.kill(pid, 0)
  } catch {
    return false
  }
  return isTaken(host, port)
}

function isTaken(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer()
    probe.once('error', (error) => resolve(codeOf(error) === 'EADDRINUSE'))
    probe.listen(port, host, () => probe.close(() => resolve(false)))
  })
}

/** Below the range from which the system gives ports to outgoing connections. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000)
    if (!(await isTaken(LOOPBACK, port))) return port
  }
}
