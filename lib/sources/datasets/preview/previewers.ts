import { type ChildProcess, fork } from 'node:child_process'
import path from 'node:path'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import type { Reply, Task, TaskInput, TaskName, TaskResult } from './tasks'

const MOST_AT_ONCE = 2
const MOST_WAITING = 20
const HEAP_MB = 768
const TIME_LIMIT_S = 45
// An editor drops its request at each change. Most end by themselves sooner than a new process starts.
const DROPPED_GRACE_MS = 1_500
const IDLE_MS = 120_000

const ELSEWHERE = 'Try a part of the file, or use millrace dataset preview.'
const TOO_SLOW = { status: 422, detail: `The preview took more than ${TIME_LIMIT_S} s. ${ELSEWHERE}` }
const TOO_LARGE = { status: 422, detail: `The preview needed more than ${HEAP_MB} MiB. ${ELSEWHERE}` }
const LOST = { status: 503, detail: 'The process that makes previews ended. Try again.' }
const DROPPED = { status: 400, detail: 'The request was broken off.' }

const idle = new Map<ChildProcess, NodeJS.Timeout>()
const waiting: { signal: AbortSignal; begin(): void }[] = []
let busy = 0

/** A process, which unlike a thread can be ended at any point and can run out of memory alone. */
function takeProcess(): ChildProcess {
  for (const [child, retirement] of idle) {
    clearTimeout(retirement)
    idle.delete(child)
    if (child.connected) return child
  }
  const child = fork(path.join(import.meta.dirname, 'preview-thread.js'), {
    execArgv: [`--max-old-space-size=${HEAP_MB}`],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  })
  child.on('error', () => child.kill('SIGKILL')).unref()
  child.channel?.unref()
  return child
}

function perform(task: Task, signal: AbortSignal): Promise<Reply> {
  const child = takeProcess()
  return new Promise((resolve) => {
    const timers: NodeJS.Timeout[] = []
    const end = (reply: Reply, isSound = false) => {
      timers.forEach(clearTimeout)
      signal.removeEventListener('abort', onDropped)
      child.off('message', onReply).off('close', onClose)
      if (isSound) idle.set(child, setTimeout(() => idle.delete(child) && child.kill(), IDLE_MS).unref())
      else child.kill('SIGKILL')
      resolve(reply)
    }
    const onReply = (reply: Reply) => end(reply, true)
    const onClose = (_: unknown, cause: string | null) => end(cause === 'SIGABRT' ? TOO_LARGE : LOST)
    const onDropped = () => timers.push(setTimeout(end, DROPPED_GRACE_MS, DROPPED))
    timers.push(setTimeout(end, TIME_LIMIT_S * 1000, TOO_SLOW))
    signal.addEventListener('abort', onDropped)
    child.on('message', onReply).on('close', onClose).send(task)
  })
}

/** Runs a task away from the event loop that answers publishes, first come first served. */
export async function inPreviewer<Name extends TaskName>(
  { connections: { databaseUrl } }: Runtime,
  name: Name,
  input: TaskInput<Name>,
  signal: AbortSignal,
): Promise<TaskResult<Name>> {
  if (waiting.filter((one) => !one.signal.aborted).length >= MOST_WAITING)
    throw new Problem(429, 'Too many previews are waiting. Try again shortly.', { retryAfterSeconds: 2 })
  if (busy < MOST_AT_ONCE) busy++
  else await new Promise<void>((begin) => waiting.push({ signal, begin }))
  try {
    const reply = signal.aborted ? DROPPED : await perform({ databaseUrl, name, input }, signal)
    if ('result' in reply) return reply.result as TaskResult<Name>
    throw new Problem(reply.status, reply.detail)
  } finally {
    if (waiting.length > 0) waiting.shift()?.begin()
    else busy--
  }
}
