import { openAsBlob } from 'node:fs'
import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, Problem } from '@/lib/platform/problem'
import { counted } from '@/lib/sources/kbart/reading/file-repairs'
import type { Report } from '@/lib/sources/kbart/reading/report'
import type { UploadSummary } from '@/lib/sources/kbart/uploads'
import { bytesOfFile } from '@/lib/tables/bytes'
import { printable, reportLines } from './kbart-report'

const POLL_MS = 200
// Long enough for a server to restart, after which the upload goes on.
const OUTAGE_MS = 60_000

const serverUrl = () => (process.env.MILLRACE_URL || 'http://127.0.0.1:4150').replace(/\/+$/, '')

async function call<Answer>(path: string, body?: FormData): Promise<Answer> {
  const response = await fetch(`${serverUrl()}/api/v1/kbart${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${process.env.MILLRACE_KEY}` },
    body,
    // Otherwise fetch keeps a copy of the whole file, in case it must send it again.
    redirect: 'error',
    window: null,
  }).catch((error) => {
    throw new Problem(
      503,
      `Cannot reach ${serverUrl()} (${messageOf(error.cause ?? error)}). Check MILLRACE_URL.`,
    )
  })
  const answer = await response.json().catch(() => undefined)
  if (response.ok && answer) return answer
  throw new Problem(
    response.status,
    answer?.detail ?? `${serverUrl()} answered ${response.status}, and not as Millrace does.`,
  )
}

async function settled(id: string): Promise<UploadSummary> {
  for (let answeredAt = Date.now(); ; await sleep(POLL_MS)) {
    try {
      const upload = await call<UploadSummary>(`/uploads/${id}`)
      answeredAt = Date.now()
      if (process.stderr.isTTY)
        process.stderr.write(
          upload.status === 'checking' ? `\r${Math.round(upload.progress * 100)}%` : '\r    \r',
        )
      if (upload.status !== 'checking') return upload
    } catch (error) {
      if (!(error instanceof Problem) || error.status < 500 || Date.now() - answeredAt > OUTAGE_MS)
        throw error
    }
  }
}

async function send(path: string, fields: Record<string, unknown>): Promise<UploadSummary> {
  // For its message: openAsBlob does not say why a file cannot be read.
  await bytesOfFile(path)
  const form = new FormData()
  for (const [name, value] of Object.entries(fields)) form.append(name, String(value))
  form.append('file', await openAsBlob(path), basename(path))
  return settled((await call<{ id: string }>('/uploads', form)).id)
}

function outcomeOf({ id, status, reason, rows, topic, changes }: UploadSummary): string {
  if (status === 'held') return `held. ${reason} ${serverUrl()}/kbart/uploads/${id}`
  if (reason) return `${status}. ${reason}`
  const { added, removed, changed } = changes
  return `published ${counted(rows.published, 'row')} to ${topic}, ${rows.rejected} rejected. Titles: ${added} added, ${removed} removed, ${changed} changed.`
}

/** One file after another. A refusal does not stop the rest. */
export async function upload(paths: string[], { json, ...fields }: Record<string, unknown>): Promise<void> {
  if (!process.env.MILLRACE_KEY)
    throw new Problem(401, 'Set MILLRACE_KEY to an API key. The console makes them under Settings.')
  const statuses = new Set<UploadSummary['status']>()
  for (const path of paths) {
    try {
      const done = await send(path, fields)
      statuses.add(done.status)
      console.log(json ? JSON.stringify(done) : printable(`${done.fileName}: ${outcomeOf(done)}`))
      if (done.rows.rejected === 0) continue
      const report = await call<Report>(`/uploads/${done.id}/report`)
      const groups = report.groups.filter(({ severity }) => severity === 'fault')
      console.error(
        reportLines({ ...report, repairs: [], groups })
          .map(printable)
          .join('\n'),
      )
    } catch (error) {
      if (!(error instanceof Problem)) throw error
      statuses.add('refused')
      console.error(printable(`${basename(path)}: ${error.message}`))
    }
  }
  process.exitCode = statuses.has('refused') ? 1 : statuses.has('held') ? 2 : 0
}
