import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { type Message, messageId, type TopicRef } from '@/lib/log/message'
import { Runner } from './runner'
import type { Pipeline } from './settings'
import { originalOf, ranOutOfTime, resultView, shownResult } from './trial'
import { contextOf, type Passed, type Verdict } from './verdict'

const EXAMPLES_A_KIND = 5
const LONGEST_MS = 10_000
const MOST_TIMEOUTS = 2

const kind = z.enum(['same', 'changed', 'nowFiltered', 'nowDelivered', 'errors'])
type Kind = z.output<typeof kind>

export const backtestView = z.object({
  messages: z.number().describe('How many were compared. The five counts add up to it.'),
  untested: z.number().describe('Those left out because a pipeline was too slow.'),
  same: z.number().describe('Delivered alike by both pipelines, or filtered by both.'),
  changed: z.number().describe('Delivered by both, with another body, header, parameter or command.'),
  nowFiltered: z.number(),
  nowDelivered: z.number().describe('The old pipeline filtered them or failed.'),
  errors: z.number().describe('The new pipeline would make dead letters of them.'),
  examples: z.array(
    z.object({ kind, id: z.string(), original: z.string(), before: resultView, after: resultView }),
  ),
})
type Backtest = z.output<typeof backtestView>

interface Subject {
  topic: TopicRef
  group: string | null
  messages: Message[]
}

/** Compares what two pipelines make of the same messages. It sends nothing. */
export async function backtest(
  old: Pipeline,
  next: Pipeline,
  subject: Subject,
  signal: AbortSignal,
): Promise<Backtest> {
  const { topic, group, messages } = subject
  const options = { contextOf: (message: Message) => contextOf(message, topic, group), signal }
  const [oldRunner, nextRunner] = [new Runner(old, options), new Runner(next, options)]
  const counts = { same: 0, changed: 0, nowFiltered: 0, nowDelivered: 0, errors: 0 }
  const examples: Backtest['examples'] = []
  const deadline = performance.now() + LONGEST_MS
  let [done, timeouts] = [0, 0]

  while (done < messages.length && timeouts < MOST_TIMEOUTS && performance.now() < deadline) {
    const round = messages.slice(done, done + Math.min(oldRunner.batchSize, nextRunner.batchSize))
    const [befores, afters] = await Promise.all([oldRunner.runSome(round), nextRunner.runSome(round)])
    for (const [index, after] of afters.slice(0, befores.length).entries()) {
      const [message, before] = [round[index] as Message, befores[index] as Verdict]
      const kind = compare(before, after, message)
      done++
      if (ranOutOfTime(before) || ranOutOfTime(after)) timeouts++
      if (counts[kind]++ >= EXAMPLES_A_KIND || kind === 'same') continue
      const results = { before: shownResult(before, message), after: shownResult(after, message) }
      examples.push({ kind, id: messageId(topic.id, message), original: originalOf(message), ...results })
    }
  }
  return { messages: done, untested: messages.length - done, ...counts, examples }
}

function compare(before: Verdict, after: Verdict, message: Message): Kind {
  if (after.outcome === 'error') return 'errors'
  if (after.outcome !== 'pass') return before.outcome === 'filtered' ? 'same' : 'nowFiltered'
  if (before.outcome !== 'pass') return 'nowDelivered'
  const bodyOf = ({ body }: Passed) => body ?? message.body.toString()
  const partsOf = ({ headers, query, form, commands }: Passed) => [headers, query, form, commands]
  const sameBody = before.body === after.body || bodyOf(before) === bodyOf(after)
  return sameBody && isDeepStrictEqual(partsOf(before), partsOf(after)) ? 'same' : 'changed'
}
