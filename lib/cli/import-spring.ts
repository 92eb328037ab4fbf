// Reads a Spring Boot application.yml, in which one setting has many spellings.
import { parseAllDocuments } from 'yaml'
import { Problem } from '@/lib/platform/problem'

const PROFILE_KEYS = ['spring.config.activate.onprofile', 'spring.profiles']
const PLACEHOLDER = /\$\{([^:{}]+)(?::([^{}]*))?\}/g
const MAX_PLACEHOLDER_DEPTH = 10
const MAX_VALUE_LENGTH = 100_000

/** Spring ignores case, hyphens and underscores in a name. */
const canonical = (name: string) =>
  name
    .toLowerCase()
    .replace(/[-_]/g, '')
    .replace(/\[(\d+)\]/g, '.$1')

function flatten(value: unknown, path: string, into = new Map<string, string>()): Map<string, string> {
  if (typeof value === 'string') return value === '' ? into : into.set(path, value)
  for (const [name, part] of Object.entries(value ?? {}))
    flatten(part, `${path}${path && '.'}${canonical(name)}`, into)
  return into
}

export class SpringSettings {
  private readonly values = new Map<string, string>()

  constructor(text: string, profile?: string) {
    // The failsafe schema keeps every value as the text that was written.
    for (const document of parseAllDocuments(text, { schema: 'failsafe', merge: true })) {
      const [error] = document.errors
      if (error) throw new Problem(400, `The file is not valid YAML: ${error.message}`)
      const values = flatten(document.toJS(), '')
      const only = PROFILE_KEYS.map((key) => values.get(key)).find(Boolean)
      const active = namesIn(profile ?? this.get('spring.profiles.active'))
      if (only && !namesIn(only).some((name) => active.includes(name))) continue
      // A later document replaces a list whole.
      const lists = new Set([...values.keys()].map(listOf))
      for (const key of this.values.keys()) if (listOf(key) && lists.has(listOf(key))) this.values.delete(key)
      for (const [key, value] of values) this.values.set(key, value)
    }
  }

  /** With `${NAME:default}` filled in from the environment or the file. */
  get(name: string, depth = 0): string | undefined {
    const value = this.values
      .get(canonical(name))
      ?.replace(PLACEHOLDER, (_, wanted: string, fallback?: string) => {
        const found =
          process.env[wanted] ??
          (depth < MAX_PLACEHOLDER_DEPTH ? this.get(wanted, depth + 1) : undefined) ??
          fallback
        if (found !== undefined) return found
        throw new Problem(
          400,
          `${name} needs \${${wanted}}. Set that variable, or write its value in the file.`,
        )
      })
    if (value && value.length > MAX_VALUE_LENGTH) throw new Problem(400, `${name} is too long.`)
    return value
  }

  has(prefix: string): boolean {
    return [...this.values.keys()].some((key) => `${key}.`.startsWith(`${canonical(prefix)}.`))
  }
}

const namesIn = (list = '') => list.split(',').map((name) => name.trim())
const listOf = (key: string) => /^(.*?)\.\d+(\.|$)/.exec(key)?.[1]
