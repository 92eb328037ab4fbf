import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { JsonDocument, parseDocument } from '@/lib/pipeline/document'
import { secretsIn } from '@/lib/platform/secret-fields'
import {
  DELIVERED,
  type Delivery,
  type Failure,
  type Outcome,
  type Sink,
  type SinkContext,
} from '@/lib/sinks/sink'
import { type Answer, Gateway, type Request } from '@/lib/sinks/store/gateway'
import { failureOf, unreachable, Writes } from '@/lib/sinks/store/writes'
import { compileMutations, type Mutation, type Row, tablePath } from './mutations'
import { type HbaseSettings, hbaseSettings } from './settings'

// The last is what the gateway's optional guard against forged requests looks for.
const HEADERS = ['accept', 'application/json', 'x-xsrf-header', 'millrace']
const OUTAGES = [401, 502, 503, 504]
// A delete hides every put of the same millisecond, even a later one.
const AFTER_A_DELETE_MS = 2

const tableSchema = z.object({ ColumnSchema: z.array(z.object({ name: z.string() })) })

/** Writes through HBase's REST gateway, where one request puts many rows. */
export class HbaseSink implements Sink {
  // HBase applies the rows of one request in no order, and may take some and refuse others.
  readonly batch = { messages: 500, bytes: 1024 * 1024, atomic: false }
  private readonly gateway: Gateway
  private readonly mutationsOf: (delivery: Delivery) => Mutation[]

  constructor(
    private readonly settings: HbaseSettings,
    context: SinkContext,
  ) {
    this.gateway = new Gateway(settings, secretsIn(hbaseSettings, settings), context)
    this.mutationsOf = compileMutations(settings, context)
  }

  async send(batch: readonly Delivery[]): Promise<Outcome | Outcome[]> {
    const writes = new Writes(batch, this.mutationsOf)
    try {
      for (const [path, request] of requestsFor(writes.all.map(({ content }) => content))) {
        const answer = await this.gateway.ask(path, request)
        if (answer.status !== 200) return this.outcomeOf(answer)
        if (request.method === 'DELETE') await sleep(AFTER_A_DELETE_MS)
      }
    } catch (error) {
      return unreachable(error)
    }
    for (const write of writes.all) writes.settle(write, DELIVERED)
    return writes.outcomes
  }

  testConnection(): Promise<Failure | undefined> {
    return this.findFault().catch(failureOf)
  }

  close(): void {
    this.gateway.close()
  }

  private async findFault(): Promise<Failure | undefined> {
    const { table, columns } = this.settings
    const path = table ? `${tablePath(table)}/schema` : '/version/cluster'
    const answer = await this.gateway.ask(path, { method: 'GET', headers: HEADERS, body: null })
    if (table && answer.status === 404)
      return { cause: 'No such table', detail: `Create ${table}, or check the gateway's address.` }
    if (answer.status !== 200) return this.failureIn(answer)
    if (!table) return undefined
    const document = parseDocument(answer.body.toString())
    const { data } = tableSchema.safeParse(document instanceof JsonDocument && document.value)
    if (!data) return { cause: 'Not an HBase REST gateway', detail: "Its answer is not a table's schema." }
    const families = data.ColumnSchema.map(({ name }) => name)
    const stray = Object.keys(columns).find((column) => !families.includes(column.split(':')[0] as string))
    if (!stray) return undefined
    return {
      cause: 'No such column family',
      detail: `The column ${stray} fits none of the table's families: ${families.join(', ')}.`,
    }
  }

  private failureIn({ status, body }: Answer): Failure {
    const exception = /\b(\w+Exception)\b/.exec(body.toString())?.[1]
    return { cause: `HBase answered ${exception ?? status}`, status, detail: this.gateway.shown(body) }
  }

  /** Where the settings name the table and families, no message is to blame if they are missing or forbidden. */
  private outcomeOf(answer: Answer): Outcome {
    const isOfTheTable = this.settings.write === 'columns' && [403, 404].includes(answer.status)
    const kind = isOfTheTable || OUTAGES.includes(answer.status) ? 'unreachable' : 'error'
    return { kind, failure: this.failureIn(answer) }
  }
}

/** The first mutation of every message, then the second, and so on. Puts to one table share a request. */
function* requestsFor(messages: Mutation[][]): Generator<[path: string, Request]> {
  for (let step = 0; ; step++) {
    const mutations = messages.flatMap((own) => own[step] ?? [])
    if (mutations.length === 0) return
    const rows = new Map<string, Row[]>()
    for (const mutation of mutations) {
      const path = tablePath(mutation.table)
      if ('deletePath' in mutation)
        yield [path + mutation.deletePath, { method: 'DELETE', headers: HEADERS, body: null }]
      else if (!rows.get(path)?.push(mutation.put)) rows.set(path, [mutation.put])
    }
    const headers = [...HEADERS, 'content-type', 'application/json']
    // The URL must name some row, but the keys in the body count.
    for (const [path, Row] of rows)
      yield [`${path}/rows`, { method: 'PUT', headers, body: Buffer.from(JSON.stringify({ Row })) }]
  }
}
