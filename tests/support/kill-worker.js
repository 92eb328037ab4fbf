import { expect } from 'vitest'

const NOTICE = /^.*The worker process ended \(SIGKILL\).*\n/m

/** `kill -9` of the worker. The error that the server logs for it is expected, and so taken out of its output. */
export async function killWorker(millrace) {
  await expect.poll(() => millrace.workerPid).toBeDefined()
  process.kill(millrace.workerPid, 'SIGKILL')
  await expect.poll(() => millrace.output).toMatch(NOTICE)
  millrace.output = millrace.output.replace(NOTICE, '')
}
