import { z } from 'zod'
import { parseMessageId } from '@/lib/log/message'
import type { Runtime } from '@/lib/platform/runtime'
import { containing } from '@/lib/platform/schemas'

const EACH = 6

export const hitView = z.object({
  kind: z.enum(['message', 'topic', 'group', 'subscription', 'script', 'upload']),
  label: z.string(),
  /** What its address is made of: an id, a name, or a group and a topic. */
  path: z.array(z.string()),
})
type Hit = z.output<typeof hitView>

export async function searchResources({ db }: Runtime, text: string): Promise<Hit[]> {
  if (parseMessageId(text)) return [{ kind: 'message', label: text, path: [text] }]
  const name = containing(text)
  const byName = { where: { name }, orderBy: { name: 'asc' }, take: EACH } as const
  const [topics, groups, scripts, subscriptions, uploads] = await Promise.all([
    db.topic.findMany(byName),
    db.group.findMany(byName),
    db.script.findMany({ ...byName, select: { name: true } }),
    db.subscription.findMany({
      where: { OR: [{ group: { name } }, { topic: { name } }] },
      select: { group: true, topic: true },
      take: EACH,
    }),
    db.kbartUpload.findMany({
      where: { fileName: name },
      select: { id: true, fileName: true },
      orderBy: { createdAt: 'desc' },
      take: EACH,
    }),
  ])
  return [
    ...topics.map(({ name }): Hit => ({ kind: 'topic', label: name, path: [name] })),
    ...groups.map(({ name }): Hit => ({ kind: 'group', label: name, path: [name] })),
    ...scripts.map(({ name }): Hit => ({ kind: 'script', label: name, path: [name] })),
    ...subscriptions.map(({ group, topic }): Hit => {
      return { kind: 'subscription', label: `${group.name} ← ${topic.name}`, path: [group.name, topic.name] }
    }),
    ...uploads.map(({ id, fileName }): Hit => ({ kind: 'upload', label: fileName, path: [id] })),
  ]
}
