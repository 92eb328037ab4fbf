import type { Message } from '@/lib/log/message'
import { jsonIn } from './json-body'
import { pathTest } from './path-test'
import type { ContentFilter } from './query'

type Test = (message: Message) => boolean

const JSON_ESCAPES = /(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+/g

/** The cheapest tests come first. */
export function matcherFor({ key, text, path, value }: ContentFilter): Test {
  const tests: Test[] = []
  if (key !== undefined) tests.push((message) => message.key === key)
  if (text !== undefined) tests.push(textTest(text))
  if (path !== undefined) {
    const selects = pathTest(path, value)
    tests.push((message) => selects(jsonIn(message)))
  }
  return (message) => tests.every((test) => test(message))
}

function textTest(text: string): Test {
  const wanted = text.toLowerCase()
  const holds = (given: string) => given.toLowerCase().includes(wanted)
  return ({ key, envelope: { properties }, body }) => {
    const written = body.toString()
    return (
      holds(written) ||
      // Many producers write é as \u00e9, and / as \/.
      (written.includes('\\') && holds(written.replace(JSON_ESCAPES, (run) => JSON.parse(`"${run}"`)))) ||
      (key !== undefined && holds(key)) ||
      (properties !== undefined && Object.values(properties).some(holds))
    )
  }
}
