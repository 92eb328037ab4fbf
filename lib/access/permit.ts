import { Problem } from '@/lib/platform/problem'
import type { Principal } from './actor'
import { type Permission, whyNot } from './permissions'

export const may = ({ permissions }: Principal, permission: Permission) => permissions.includes(permission)

export function permit(actor: Principal, needs: readonly Permission[]): void {
  for (const each of needs) if (!may(actor, each)) throw lacks(actor, needs)
}

function lacks(actor: Principal, needs: readonly Permission[]): Problem {
  const lacking = needs.filter((each) => !may(actor, each))
  if (actor.type === 'user') return new Problem(403, whyNot(lacking))
  return new Problem(
    403,
    `The key "${actor.name}" lacks the permission "${lacking.join('" and "')}". An admin can create a key that has it, under Settings.`,
  )
}

/** An undefined `topic` stands for what is not known to stay within one. */
export function permitTopic({ name, topics }: Principal, topic: string | undefined): void {
  if (topics === null || (topic !== undefined && topics.some((pattern) => covers(pattern, topic)))) return
  const fault = topic === undefined ? 'this request is not confined to them' : `"${topic}" is not among them`
  throw new Problem(
    403,
    `The key "${name}" is limited to the topics ${topics.join(', ')}, and ${fault}. Use another key.`,
  )
}

const covers = (pattern: string, topic: string) =>
  pattern.endsWith('*') ? topic.startsWith(pattern.slice(0, -1)) : pattern === topic
