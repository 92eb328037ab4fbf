import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'

const millrace = useMillrace()
const MASK = '********'

async function startTokenService() {
  const service = await startEndpoint(() => ({
    body: JSON.stringify({ access_token: `issued-${service.requests.length}`, expires_in: 3600 }),
  }))
  service.auth = { type: 'oauth2', tokenUrl: service.url, clientId: 'shop', clientSecret: 'hush hush' }
  return service
}

test('many requests share one OAuth2 token, and a revoked one is replaced at no cost', async () => {
  const topic = await millrace.topic()
  const tokens = await startTokenService()
  let valid = 'Bearer issued-1'
  const endpoint = await startEndpoint(({ headers }) => (headers.authorization === valid ? 200 : 401))
  await millrace.publish(topic, numbered(200))
  const { progress } = await millrace.subscribe(topic, {
    sink: { ...endpoint.sink, auth: { ...tokens.auth, scope: 'orders' } },
    errorRetryTimes: 0,
  })

  await expect.poll(progress).toMatchObject({ delivered: 200 })
  expect(tokens.requests.map(({ headers, body }) => [headers.authorization, body.toString()])).toEqual([
    [`Basic ${btoa('shop:hush+hush')}`, 'scope=orders&grant_type=client_credentials'],
  ])

  valid = 'Bearer issued-2'
  await millrace.publish(topic, numbered(200))
  await expect.poll(progress).toMatchObject({ delivered: 400, dead: 0, failures: 0 })
  expect(tokens.requests.length).toBe(2)
})

test('a failing token service is an outage, and spends no retries', async () => {
  const topic = await millrace.topic()
  const [tokens, endpoint] = [await startTokenService(), await startEndpoint()]
  const grant = tokens.answer
  tokens.answer = () => ({ status: 401, body: '{"error":"invalid_client","error_description":"hush hush?"}' })
  await millrace.publish(topic, numbered(30))
  const { progress } = await millrace.subscribe(topic, {
    sink: { ...endpoint.sink, auth: tokens.auth },
    errorRetryTimes: 0,
  })

  const lastFailure = {
    cause: 'Cannot get an OAuth2 token',
    detail: `The token URL answered 401 with invalid_client: ${MASK}?`,
  }
  await expect.poll(progress).toMatchObject({ state: 'down', lag: 30, dead: 0, lastFailure })
  expect(endpoint.requests).toEqual([])
  tokens.answer = grant
  await expect.poll(progress).toMatchObject({ delivered: 30, dead: 0 })
})

test('no answer of the API shows a secret, even where the endpoint sends it back', async () => {
  const topic = await millrace.topic()
  const tokens = await startTokenService()
  const echo = await startEndpoint(({ headers }) => ({
    status: 400,
    headers: { 'x-seen': headers['x-api-key'] },
    body: JSON.stringify([headers.authorization, headers['x-api-key']]),
  }))
  await millrace.publish(topic, numbered(1))
  const auth = { ...tokens.auth, clientAuth: 'body' }
  const { path, group, progress } = await millrace.subscribe(topic, {
    sink: { ...echo.sink, style: 'params', token: 'hush-token', headers: { 'X-Api-Key': 'hush"key' }, auth },
    errorRetryTimes: 0,
  })
  await expect.poll(progress).toMatchObject({ dead: 1 })

  const settings = await millrace.api(`GET ${path}`)
  const trial = await millrace.api(`POST ${path}/test`, { sink: settings.sink })
  expect(echo.requests.at(-1).headers).toMatchObject({
    'x-api-key': 'hush"key',
    authorization: 'Bearer issued-2',
  })
  expect(tokens.requests.at(-1).body.toString()).toContain('client_secret=hush+hush')
  expect(trial.exchanges[1].request).toContain(`authorization: Bearer ${MASK}`)
  expect(trial.exchanges[1].request).toContain(`carrera_token=${MASK}`)

  const letters = await millrace.api(`GET /dead-letters?group=${group}`)
  const letter = await millrace.api(`GET /dead-letters/${letters.items[0].id}`)
  expect(letter.attempts[0].detail).toBe(`["${MASK}","${MASK}"]`)
  const lists = [await millrace.api('GET /subscriptions'), await millrace.api('GET /overview')]
  const shown = JSON.stringify([settings, trial, letters, letter, await progress(), lists])
  expect(shown).not.toMatch(/hush|issued-|whsec_/)
})

test('a mask keeps a secret for its host, and gives it to no other', async () => {
  const topic = await millrace.topic()
  const [own, other] = [await startEndpoint(), await startEndpoint()]
  const { path } = await millrace.subscribe(topic, {
    sink: {
      ...own.sink,
      auth: { type: 'basic', username: 'zoë', password: 'a:b' },
      headers: { 'X-Key': 'k' },
    },
  })
  const { sink } = await millrace.api(`GET ${path}`)

  for (const route of [`PUT ${path}`, `POST ${path}/test`]) {
    const { status, body } = await millrace.request(route, { sink: { ...sink, urls: [own.url, other.url] } })
    expect([status, body.errors.map(({ field }) => field)]).toEqual([
      400,
      ['sink.auth.password', 'sink.headers.X-Key'],
    ])
  }
  expect(other.requests).toEqual([])

  await millrace.api(`PUT ${path}`, { sink: { ...sink, urls: [`${own.url}/v2`] } })
  await millrace.publish(topic, numbered(1))
  await expect.poll(() => own.requests.length).toBe(1)
  expect(own.requests[0].headers).toMatchObject({
    authorization: `Basic ${Buffer.from('zoë:a:b').toString('base64')}`,
    'x-key': 'k',
  })
})

test('both secrets sign during an overlap, which outlives an edit and can be ended', async () => {
  const topic = await millrace.topic()
  const endpoint = await startEndpoint()
  const { path, sink } = await millrace.subscribe(topic, { sink: endpoint.sink })
  const rotated = await millrace.api(`POST ${path}/secret/rotate`, {})
  const secrets = [sink.secret, rotated.secret]
  const verifies = (secret, { body, headers }) => {
    try {
      return Boolean(new Webhook(secret).verify(body, headers))
    } catch {
      return false
    }
  }
  const signers = async () => {
    await millrace.publish(topic, numbered(1))
    const last = endpoint.requests.at(-1)
    return last && secrets.map((secret) => verifies(secret, last))
  }

  expect(Date.parse(rotated.overlapUntil)).toBeGreaterThan(Date.now() + 23 * 3_600_000)
  const view = await millrace.api(`GET ${path}`)
  expect(JSON.stringify(view)).not.toContain('whsec_')
  await millrace.api(`PUT ${path}`, { sink: view.sink })
  expect(await millrace.api(`GET ${path}/secret`)).toEqual(rotated)
  await expect.poll(signers).toEqual([true, true])

  expect(await millrace.api(`POST ${path}/secret/end-overlap`)).toEqual({ ...rotated, overlapUntil: null })
  await millrace.api(`PUT ${path}`, { sink: view.sink })
  await expect.poll(signers).toEqual([false, true])

  await millrace.api(`POST ${path}/secret/rotate`, {})
  const revoking = await millrace.api(`POST ${path}/secret/rotate`, { overlapHours: 0 })
  secrets.push(revoking.secret)
  expect(revoking.overlapUntil).toBeNull()
  await expect.poll(signers).toEqual([false, false, true])
})
