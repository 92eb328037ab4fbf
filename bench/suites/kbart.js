import { execFile } from 'node:child_process'
import { openAsBlob, readFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { BIN } from '../../tests/support/millrace.js'
import { scratchFolder } from '../../tests/support/scratch.js'
import { writeTitleList } from '../support/kbart-files.js'
import { median, printTable, times, whole } from '../support/measure.js'
import { startMillrace } from '../systems/millrace.js'

const PAPA = path.join(import.meta.dirname, '../support/papa-split.js')
const REPORT_MEMORY = `data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))`
const SIZES = process.env.KBART_ROWS?.split(',').map(Number) ?? [10_000, 1_000_000]
const MAX_ROWS_REPEATED = 100_000

/** A whole process, from its start to its end. */
async function command(args, count) {
  const began = performance.now()
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--import', REPORT_MEMORY, ...args])
  const ms = performance.now() - began
  if (JSON.parse(stdout).rows.read !== count) throw new Error(`${args.join(' ')} did not read ${count} rows`)
  return { ms, megabytes: (Number(stderr) * 1024) / 1e6 }
}

/** The most that a process has held since it started. Linux only. */
function peakMegabytes(pid) {
  if (process.platform !== 'linux') return undefined
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024) / 1e6
}

/** From the first byte sent until the API says published, asking it meanwhile as the console does. */
async function upload(millrace, file, name, count) {
  const began = performance.now()
  let slowest = 0
  let isSent = false
  const sent = millrace.upload(name, await openAsBlob(file)).finally(() => {
    isSent = true
  })
  for (; ; await sleep(count > MAX_ROWS_REPEATED ? 100 : 20)) {
    const [wasSent, asked] = [isSent, performance.now()]
    const [latest] = (await millrace.api('GET /kbart/uploads?pageSize=1')).items
    slowest = Math.max(slowest, performance.now() - asked)
    if (!wasSent || latest?.status === 'checking') continue
    if (latest?.id !== (await sent).body.id || latest.rows.published !== count)
      throw new Error(`${name} was not published: ${latest?.reason}`)
    const peaks = [millrace.workerPid, millrace.process.pid]
    const ms = performance.now() - began
    const [megabytes, server] = peaks.map(peakMegabytes)
    return { ms, slowest, megabytes, server }
  }
}

/** Checking and publishing a title list, beside the time that Papa Parse needs merely to split it. */
export default async function kbart({ rounds }) {
  const millrace = await startMillrace()
  for (const count of SIZES) {
    const [first, later] = ['first', 'later'].map((name) => path.join(scratchFolder(), `${name}.txt`))
    await writeTitleList(first, count)
    await writeTitleList(later, count, { later: true })
    const name = (round, date) => `Bench_Global_Rows${count}-${round}_${date}.txt`
    const jobs = {
      'Papa Parse, splitting only': () => command([PAPA, first], count),
      '`kbart check`': () => command([BIN, 'kbart', 'check', '--json', first], count),
      'Upload to published': (round) => upload(millrace, first, name(round, '2026-01-01'), count),
      'The next version, with its changes': (round) =>
        upload(millrace, later, name(round, '2026-02-01'), count),
    }

    const isRepeated = count <= MAX_ROWS_REPEATED
    const results = Object.keys(jobs).map(() => [])
    // Round 0 warms up.
    for (let round = isRepeated ? 0 : 1; round <= (isRepeated ? rounds : 1); round++) {
      for (const [place, job] of Object.values(jobs).entries()) {
        const result = await job(round)
        if (round > 0) results[place].push(result)
      }
    }
    const middle = (runs) => median(runs.map(({ ms }) => ms))
    const most = (runs, figure) => (runs[0][figure] ? whole(Math.max(...runs.map((run) => run[figure]))) : '')
    printTable(
      `A KBART file of ${whole(count)} rows${isRepeated ? '' : ' (one round)'}`,
      [
        'Job',
        'ms',
        'Against Papa Parse',
        'Peak MB, command or worker',
        'Peak MB, server',
        'Slowest API answer, ms',
      ],
      Object.keys(jobs).map((job, place) => {
        const runs = results[place]
        const figures = ['megabytes', 'server', 'slowest'].map((figure) => most(runs, figure))
        return [job, whole(middle(runs)), times(middle(runs) / middle(results[0])), ...figures]
      }),
    )
  }
}
