import { hash, randomBytes } from 'node:crypto'
import { z } from 'zod'
import type { ApiKey } from '@/lib/platform/generated/client'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { containing, isoTime, type ListQuery, pageWindow } from '@/lib/platform/schemas'

export const KEY_REVOKED = 'key-revoked'

export const apiKeySettings = z.strictObject({
  name: z.string().trim().min(1, 'Enter a name').max(100).meta({
    title: 'Name',
    description: 'Who or what will use it. Messages published with it carry this name.',
    placeholder: 'orders-service',
  }),
})

export const apiKeyView = z.object({
  id: z.number(),
  name: z.string(),
  prefix: z.string().describe('How the key begins.'),
  createdAt: isoTime,
  lastUsedAt: isoTime.nullable().describe('Right to within a minute.'),
  revokedAt: isoTime.nullable(),
})

// A key has 256 random bits, so a fast hash is enough.
export const hashKey = (key: string) => hash('sha256', key)

const view = ({
  id,
  name,
  prefix,
  createdAt,
  lastUsedAt,
  revokedAt,
}: ApiKey): z.output<typeof apiKeyView> => ({
  id,
  name,
  prefix,
  createdAt: createdAt.toISOString(),
  lastUsedAt: lastUsedAt?.toISOString() ?? null,
  revokedAt: revokedAt?.toISOString() ?? null,
})

export async function createApiKey({ db }: Runtime, name: string) {
  const key = `mr_${randomBytes(32).toString('hex')}`
  return {
    ...view(await db.apiKey.create({ data: { name, hash: hashKey(key), prefix: key.slice(0, 9) } })),
    key,
  }
}

export async function listApiKeys({ db }: Runtime, query: ListQuery) {
  const where = { name: containing(query.search) }
  const [keys, total] = await Promise.all([
    db.apiKey.findMany({
      where,
      orderBy: [{ revokedAt: { sort: 'desc', nulls: 'first' } }, { id: 'desc' }],
      ...pageWindow(query),
    }),
    db.apiKey.count({ where }),
  ])
  return { items: keys.map(view), total }
}

export async function revokeApiKey({ db, hints }: Runtime, id: number) {
  await db.apiKey.updateMany({ where: { id, revokedAt: null }, data: { revokedAt: new Date() } })
  const key = await db.apiKey.findUnique({ where: { id } })
  if (!key) throw new Problem(404, `There is no API key ${id}. GET /api/v1/keys lists them.`)
  hints.send(KEY_REVOKED, id)
  return view(key)
}
