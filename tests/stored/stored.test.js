import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { afterAll, expect, inject, test } from 'vitest'
import { newDatabase, query, startEndpoint, startMillrace } from '../support/fixtures.js'
import { callerWith, signIn } from '../support/people.js'
import { removeScratchFolders } from '../support/scratch.js'
import { ENCRYPTION_KEY, readStored } from './reading.js'

afterAll(removeScratchFolders)

const versions = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name))

test.each(versions)(
  'what version %s stored is read whole, and its pending work is finished',
  { timeout: 120_000 },
  async (version) => {
    const read = (name) => readFileSync(path.join(import.meta.dirname, version, name), 'utf8')
    const [{ apiKey }, ...answers] = read('answers.ndjson')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
    const env = {
      DATABASE_URL: await newDatabase(),
      REDIS_URL: inject('redisUrl'),
      MILLRACE_ENCRYPTION_KEY: ENCRYPTION_KEY,
    }
    await query(env.DATABASE_URL, read('database.sql'))
    const web = await startMillrace(env, { role: 'web' })

    // A later version may add fields.
    for (const [route, answer] of answers)
      expect({ [route]: await readStored(web, route) }).toMatchObject({ [route]: answer })
    const [person] = (await web.api('GET /people')).items
    expect(await (await signIn(web, person.email)).api('GET /me')).toMatchObject({ role: 'operator' })
    const shop = callerWith(web, { authorization: `Bearer ${apiKey}` })
    expect([await shop.statusOf('GET /topics/orders'), await shop.statusOf('GET /topics/bytes')]).toEqual([
      200, 403,
    ])

    const endpoint = await startEndpoint()
    const billing = '/groups/billing/subscriptions/orders'
    await web.api(`PUT ${billing}`, { sink: endpoint.sink, sharedScript: 'not-three' })
    await web.api(`POST ${billing}/start`)
    await startMillrace(env, { role: 'worker' })
    await expect
      .poll(() => web.api(`GET ${billing}/progress`))
      .toMatchObject({ delivered: 18, filtered: 1, dead: 1, lag: 0 })
    expect(endpoint.numbers).toEqual([0, 5, 10, 15])
    await expect.poll(() => web.api('GET /topics/reminders')).toMatchObject({ messages: 1 })
    await expect
      .poll(async () => (await web.api('GET /kbart/uploads')).items[0])
      .toMatchObject({ status: 'published', changes: { added: 1, removed: 0 } })
    await expect.poll(() => web.api('GET /topics/invoices')).toMatchObject({ messages: 3 })
    expect((await web.api('GET /datasets/invoices/records')).items).toHaveLength(3)
  },
)
