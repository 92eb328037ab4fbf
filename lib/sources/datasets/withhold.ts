import type { Principal } from '@/lib/access/actor'
import { may } from '@/lib/access/permit'

const TELLS_OF_FILES = new Set(['reason', 'warnings', 'discoveryError'])

/** A cause or warning, less what it quotes from a file or page, and whatever a script made of one. */
export const withoutContent = (text: string) =>
  text.replace(/(bad one is row [^:]*|The script failed)[:.] .*/s, '$1.').replace(/".*"/s, '"…"')

/** An answer about datasets, instances or runs, as this actor may see it. */
export function shownTo<Answer>(actor: Principal, answer: Answer): Answer {
  if (may(actor, 'bodies')) return answer
  return JSON.parse(JSON.stringify(answer), (key, value) => {
    if (!TELLS_OF_FILES.has(key)) return value
    if (Array.isArray(value)) return value.map(withoutContent)
    return typeof value === 'string' ? withoutContent(value) : value
  })
}
