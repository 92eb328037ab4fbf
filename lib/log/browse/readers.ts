import { type ChildProcess, fork } from 'node:child_process'
import { availableParallelism } from 'node:os'
import path from 'node:path'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import type { Reply, Task, TaskInput, TaskName, TaskResult } from './tasks'

const MOST_READERS = Math.min(4, Math.max(2, availableParallelism()))
const MOST_WAITING = 200
const HEAP_MB = 384
const IDLE_MS = 60_000

/** A process, not a thread: a thread that runs out of memory can take the server with it. */
class Reader {
  private readonly child: ChildProcess = fork(path.join(import.meta.dirname, 'browse-thread.js'), {
    execArgv: [`--max-old-space-size=${HEAP_MB}`],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  })
  private settle: ((reply: Reply) => void) | undefined
  private retirement: NodeJS.Timeout | undefined

  constructor() {
    this.child.on('message', (reply: Reply) => this.settle?.(reply))
    this.child.on('exit', (_, signal) => this.settle?.(signal === 'SIGABRT' ? OUT_OF_MEMORY : LOST))
    this.child.on('error', () => this.settle?.(LOST))
    this.child.unref()
    this.child.channel?.unref()
  }

  get alive(): boolean {
    return this.child.connected && this.child.exitCode === null && this.child.signalCode === null
  }

  async ask(task: Task): Promise<Reply> {
    clearTimeout(this.retirement)
    const reply = await new Promise<Reply>((resolve) => {
      this.settle = resolve
      this.child.send(task)
    })
    this.settle = undefined
    this.retirement = setTimeout(() => this.alive && this.child.disconnect(), IDLE_MS).unref()
    return reply
  }
}

const LOST = { status: 503, detail: 'The process that reads messages ended. Try again.' }
const OUT_OF_MEMORY = {
  status: 422,
  detail: `The search needed more than ${HEAP_MB} MiB for one message. Use a simpler JSONPath.`,
}

const idle: Reader[] = []
const waiting: (() => void)[] = []
let busy = 0

/** Runs one step away from the event loop that answers publishes. Steps take turns, first come first served. */
export async function inReader<Name extends TaskName>(
  { connections: { databaseUrl } }: Runtime,
  name: Name,
  input: TaskInput<Name>,
  signal: AbortSignal,
): Promise<TaskResult<Name>> {
  if (waiting.length >= MOST_WAITING)
    throw new Problem(429, 'Too many searches and exports are waiting. Try again shortly.', {
      retryAfterSeconds: 2,
    })
  if (busy < MOST_READERS) busy++
  else await new Promise<void>((resolve) => waiting.push(resolve))
  try {
    if (signal.aborted) throw new Problem(400, 'The request was cancelled.')
    let reader = idle.pop()
    while (!reader?.alive && idle.length > 0) reader = idle.pop()
    if (!reader?.alive) reader = new Reader()
    const reply = await reader.ask({ databaseUrl, name, input })
    idle.push(reader)
    if ('result' in reply) return reply.result as TaskResult<Name>
    throw new Problem(reply.status, reply.detail)
  } finally {
    const next = waiting.shift()
    if (next) next()
    else busy--
  }
}
