import { expect, onTestFinished, test } from 'vitest'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { kbartClient, titleList } from '../support/kbart.js'
import { newKey, newPerson } from '../support/people.js'

const millrace = useMillrace()
const entries = async (query) => (await millrace.api(`GET /audit?${query}`)).items.reverse()
const actions = async (query) => (await entries(query)).map(({ action }) => action)

test('a change is recorded with who, before and after, and one that changes nothing is not', async () => {
  const operator = await newPerson(millrace, 'operator', true)
  for (const rateLimit of [10, 10, 20]) await operator.api('PUT /topics/audited', { rateLimit })
  for (const description of ['a', 'a', 'b']) await operator.api('PUT /groups/audited', { description })
  for (const source of ['true', 'true', 'false']) await operator.api('PUT /scripts/audited', { source })
  expect(await operator.statusOf('PUT /topics/audited', { queues: 9 })).toBe(409)
  for (const kind of ['topics', 'groups', 'scripts']) await operator.api(`DELETE /${kind}/audited`)
  expect(await entries('resource=audited')).toMatchObject([
    {
      action: 'topic.create',
      actor: operator.email,
      actorType: 'user',
      before: null,
      after: { rateLimit: 10 },
    },
    { action: 'topic.update', before: { rateLimit: 10 }, after: { rateLimit: 20, retentionHours: 168 } },
    { action: 'group.create' },
    { action: 'group.update', before: { description: 'a' }, after: { description: 'b' } },
    { action: 'script.create' },
    {
      action: 'script.update',
      before: { source: 'true', version: 1 },
      after: { source: 'false', version: 2 },
    },
    { action: 'topic.delete', before: { rateLimit: 20 }, after: null },
    { action: 'group.delete' },
    { action: 'script.delete', before: { source: 'false' } },
  ])
  expect(await actions(`kind=group&actor=${operator.email}&search=UPD`)).toEqual(['group.update'])
  expect([
    await actions('from=2999-01-01T00:00:00Z'),
    await actions('to=2001-01-01T00:00:00Z'),
    await actions('search=%25'),
  ]).toEqual([[], [], []])
})

test("a subscription's whole life is recorded, without its secrets or any message", async () => {
  const endpoint = await startEndpoint(() => 500)
  const sink = { type: 'http', urls: [`${endpoint.url}/hidden-path`], headers: { 'x-key': 'hidden-header' } }
  const topic = await millrace.topic()
  const { group, path, progress, sink: saved } = await millrace.subscribe(topic, { sink, errorRetryTimes: 0 })
  await millrace.api(`PUT ${path}`, { sink, errorRetryTimes: 0 })
  await millrace.api(`PUT ${path}`, {
    sink: { ...sink, headers: { 'x-key': 'hidden-too' } },
    errorRetryTimes: 0,
  })
  await millrace.publish(topic, [{ key: 'hidden-a' }, { key: 'hidden-b' }, { key: 'hidden-c' }])
  await expect.poll(progress).toMatchObject({ dead: 3 })
  await millrace.api(`POST /groups/${group}/stop`)
  const [letter, other] = (await millrace.api(`GET /dead-letters?group=${group}`)).items
  await millrace.api(`POST /dead-letters/${letter.id}/resend`, { body: '"hidden-edit"' })
  await millrace.api('POST /dead-letters/resend', { search: other.key })
  await millrace.api('POST /dead-letters/discard', { group })
  await millrace.api(`POST ${path}/reset`, { to: 'earliest' })
  const { secret } = await millrace.api(`POST ${path}/secret/rotate`, {})
  await millrace.api(`POST ${path}/secret/end-overlap`)
  await millrace.api(`DELETE /topics/${topic}?confirm=true`)

  expect(await entries(`resource=${group}/${topic}`)).toMatchObject([
    {
      action: 'subscription.create',
      after: { errorRetryTimes: 0, sink: { headers: { 'x-key': '********' } } },
    },
    { action: 'subscription.start' },
    { action: 'subscription.update', after: { secretsChanged: true } },
    { action: 'subscription.stop' },
    { action: 'dead-letter.resend-edited', before: { messages: [letter.messageId] } },
    { action: 'dead-letter.resend', before: { count: 1, messages: [other.messageId] } },
    { action: 'dead-letter.discard', before: { count: 1 } },
    { action: 'subscription.reset', before: { offsets: { 0: 3 } }, after: { offsets: { 0: 0 } } },
    { action: 'subscription.rotate-secret' },
    { action: 'subscription.end-overlap', after: { overlapUntil: null } },
    { action: 'subscription.delete', before: { sink: { type: 'http' } } },
  ])
  const stored = JSON.stringify(await millrace.sql('SELECT * FROM audit_entry'))
  for (const text of ['hidden', secret, saved.secret]) expect(stored).not.toContain(text)
})

test('keys, people, delayed messages and KBART decisions are recorded', async () => {
  const key = await newKey(millrace, ['read'])
  await millrace.api(`DELETE /keys/${key.id}`)
  await millrace.api(`DELETE /keys/${key.id}`)
  expect(await actions('kind=key')).toEqual(['key.create', 'key.revoke'])

  const { email } = await newPerson(millrace, 'viewer')
  await millrace.api(`PUT /people/${email}`, { role: 'viewer', bodies: true })
  await millrace.api(`DELETE /people/${email}/sessions`)
  await millrace.api(`DELETE /people/${email}`)
  expect(await actions(`resource=${email}`)).toEqual([
    'invitation.create',
    'person.join',
    'person.update',
    'person.sign-out',
    'person.remove',
  ])

  const topic = await millrace.topic({ delayed: true })
  const { id } = await millrace.api(
    `POST /topics/${topic}/messages`,
    {},
    { 'millrace-deliver-at': new Date(Date.now() + 3_600_000).toISOString() },
  )
  await millrace.api(`DELETE /topics/${topic}/delayed/${id}`)
  expect(await actions(`resource=${topic}`)).toEqual(['topic.create', 'topic.cancel-delayed'])

  const { upload, settled } = kbartClient(millrace)
  const held = (date) =>
    upload(
      `Weirside_Global_Audited_${date}.txt`,
      titleList([{}, { print_identifier: 'wrong', publication_title: '' }]),
    )
  const [released, cancelled] = [await held('2026-01-01'), await held('2026-02-01')]
  await millrace.api(`POST /kbart/uploads/${cancelled.id}/cancel`)
  await millrace.api(`POST /kbart/uploads/${released.id}/publish`)
  await settled(released.id)
  await millrace.api(`POST /kbart/packages/${released.packageId}/publish`)
  await millrace.api(`POST /kbart/uploads/${released.id}/withdraw`)
  expect((await actions('kind=kbart')).filter((action) => action !== 'kbart.upload')).toEqual([
    'kbart.cancel',
    'kbart.release',
    'kbart.publish-again',
    'kbart.withdraw',
  ])
})

test('a change whose record cannot be written does not happen', async () => {
  const topic = await millrace.topic()
  const { path, group } = await millrace.subscribe(topic, { sink: { type: 'pull' } }, { start: false })
  // The code of a full disk.
  await millrace.sql(`
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'No room' USING ERRCODE = '53100'; END $$;
    CREATE TRIGGER no_room BEFORE INSERT ON audit_entry EXECUTE FUNCTION no_room()`)
  onTestFinished(() => millrace.sql('DROP FUNCTION no_room CASCADE'))
  const state = () =>
    Promise.all(
      [`/topics/${topic}`, `/groups/${group}`, path, '/scripts'].map((each) => millrace.api(`GET ${each}`)),
    )
  const before = await state()
  const changes = [
    [`PUT /topics/${topic}`, { rateLimit: 1 }],
    [`PUT /groups/${group}`, { description: 'new' }],
    [`PUT ${path}`, { sink: { type: 'pull' }, maxTps: 1 }],
    [`POST ${path}/start`],
    ['PUT /scripts/new', { source: 'true' }],
    [`DELETE /groups/${group}`],
    [`DELETE /topics/${topic}?confirm=true`],
  ]
  for (const [route, body] of changes) expect((await millrace.request(route, body)).status, route).toBe(503)
  expect(await state()).toEqual(before)
})
