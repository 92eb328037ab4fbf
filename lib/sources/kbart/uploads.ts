import { z } from 'zod'
import type { KbartUpload } from '@/lib/platform/generated/client'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { containing, isoTime, listQuery, pageWindow } from '@/lib/platform/schemas'

export const ROWS_TOPIC = 'kbart.rows'
export const UPLOAD_QUEUED = 'kbart-queued'

const status = z.enum(['checking', 'held', 'refused', 'published'])

export const uploadSummary = z.object({
  id: z.string(),
  fileName: z.string(),
  provider: z.string(),
  zone: z.string(),
  package: z.string(),
  date: z.string(),
  status,
  reason: z.string().nullable().describe('Why it is held or refused.'),
  topic: z.string(),
  rows: z.object({ read: z.number(), published: z.number(), rejected: z.number() }),
  progress: z.number().describe('From 0 to 1.'),
  uploadedBy: z.string(),
  createdAt: isoTime,
  finishedAt: isoTime.nullable(),
})
const faults = z.array(z.object({ line: z.number(), reason: z.string() }))
export const uploadView = uploadSummary.extend({ faults: faults.describe('The first 1,000 rejected rows.') })
export const uploadListQuery = listQuery.extend({ status: status.optional() })

const summarize = (upload: Omit<KbartUpload, 'faults'>) =>
  uploadSummary.parse({
    ...upload,
    rows: { read: upload.rowsRead, published: upload.rowsPublished, rejected: upload.rowsRejected },
    createdAt: upload.createdAt.toISOString(),
    finishedAt: upload.finishedAt?.toISOString() ?? null,
  })

export async function viewUpload({ db }: Runtime, id: string): Promise<z.output<typeof uploadView>> {
  const upload = z.guid().safeParse(id).success && (await db.kbartUpload.findUnique({ where: { id } }))
  if (!upload) throw new Problem(404, `There is no upload "${id}". GET /api/v1/kbart/uploads lists them.`)
  return { ...summarize(upload), faults: faults.parse(upload.faults) }
}

export async function listUploads({ db }: Runtime, query: z.output<typeof uploadListQuery>) {
  const text = containing(query.search)
  const where = { status: query.status, OR: [{ fileName: text }, { provider: text }, { package: text }] }
  const [uploads, total] = await Promise.all([
    db.kbartUpload.findMany({
      where,
      omit: { faults: true },
      orderBy: [{ createdAt: 'desc' }, { id: 'asc' }],
      ...pageWindow(query),
    }),
    db.kbartUpload.count({ where }),
  ])
  return { items: uploads.map(summarize), total }
}

/** Publishes the sound rows of a held upload. */
export async function releaseUpload(runtime: Runtime, id: string): Promise<void> {
  const { status } = await viewUpload(runtime, id)
  const data = {
    status: 'checking',
    force: true,
    reason: null,
    progress: 0,
    leaseUntil: null,
    finishedAt: null,
  } as const
  const { count } = await runtime.db.kbartUpload.updateMany({ where: { id, status: 'held' }, data })
  if (count === 0) throw new Problem(409, `Only a held upload can be released, and this one is ${status}.`)
  runtime.hints.send(UPLOAD_QUEUED, 0)
}

/** Gives up on an upload that is held or still being checked. Nothing of it is published. */
export async function cancelUpload(runtime: Runtime, id: string, by: string): Promise<void> {
  const { status } = await viewUpload(runtime, id)
  const { count } = await runtime.db.kbartUpload.updateMany({
    where: { id, status: { in: ['checking', 'held'] } },
    data: {
      status: 'refused',
      reason: `Cancelled by ${by}.`,
      epoch: { increment: 1 },
      finishedAt: new Date(),
    },
  })
  if (count === 0)
    throw new Problem(409, `This upload is already ${status === 'refused' ? status : 'published'}.`)
}
