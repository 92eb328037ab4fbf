import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { startMillrace, useMillrace } from '../support/fixtures.js'
import { BIN } from '../support/millrace.js'
import { callerWith, newPerson, PASSWORD, signIn, tokenOf } from '../support/people.js'
import { scratchFolder } from '../support/scratch.js'

const millrace = useMillrace()
const OTHER = 'another long password'
const accept = (link, given, server = millrace) =>
  callerWith(server).statusOf('POST /invitation/accept', {
    token: tokenOf(link),
    name: 'N',
    password: PASSWORD,
    ...given,
  })
const invite = async (email, by = millrace) =>
  (await by.api('POST /invitations', { email, role: 'operator' })).link

test('the last admin cannot be lost, even when two remove each other at once', async () => {
  const [one, two] = [await newPerson(millrace, 'admin'), await newPerson(millrace, 'admin')]
  await Promise.all([
    one.request(`DELETE /people/${two.email}`),
    two.request(`PUT /people/${one.email}`, { role: 'viewer' }),
  ])
  const admins = (await millrace.api('GET /people')).items.filter(({ role }) => role === 'admin')
  expect(admins).toHaveLength(1)
  const last = `/people/${admins[0].email}`
  expect((await millrace.request(`PUT ${last}`, { role: 'operator' })).status).toBe(409)
  expect((await millrace.request(`DELETE ${last}`)).body.detail).toContain('last admin')
})

test('an invitation works once, for its own address and role, and only its hash is kept', async () => {
  const replaced = await invite('new@example.org')
  const link = await invite(' New@Example.org ')
  expect(link).toContain(`${millrace.url}/invitation?token=`)
  expect(JSON.stringify(await millrace.sql('SELECT i, a FROM invitation i, audit_entry a'))).not.toContain(
    tokenOf(link),
  )
  expect([
    await accept(replaced),
    await accept(link, { role: 'admin' }),
    await accept(link, { name: undefined }),
  ]).toEqual([404, 400, 400])
  expect((await Promise.all([accept(link), accept(link)])).sort()).toEqual([200, 404])
  const me = await (await signIn(millrace, 'new@example.org')).api('GET /me')
  expect(me).toMatchObject({ role: 'operator', permissions: expect.not.arrayContaining(['bodies']) })
  await expect(invite('new@example.org')).rejects.toThrow('409')
})

test('a link is void once it has expired, is withdrawn, or its maker is no admin', async () => {
  const admin = await newPerson(millrace, 'admin')
  const links = [
    await invite('late@example.org'),
    await invite('wrong@example.org'),
    await invite('friend@example.org', admin),
  ]
  await millrace.sql(
    `UPDATE invitation SET expires_at = now() - interval '1 second' WHERE email = 'late@example.org'`,
  )
  await millrace.api('DELETE /invitations/wrong@example.org')
  await millrace.api(`PUT /people/${admin.email}`, { role: 'operator' })
  for (const link of links) expect(await accept(link)).toBe(404)
})

test('a new role, an ended session and a removal hold at once', async () => {
  const person = await newPerson(millrace, 'operator')
  const path = `/people/${person.email}`
  expect(await person.statusOf('PUT /groups/mine', {})).toBe(200)
  await millrace.api(`PUT ${path}`, { role: 'viewer' })
  expect(await person.statusOf('PUT /groups/mine', {})).toBe(403)
  expect(await millrace.api(`DELETE ${path}/sessions`)).toEqual({ ended: 1 })
  expect(await person.statusOf('GET /me')).toBe(401)
  const again = await signIn(millrace, person.email)
  const { link } = await millrace.api(`POST ${path}/password-link`)
  await millrace.api(`DELETE ${path}`)
  expect([await again.statusOf('GET /me'), await signIn(millrace, person.email), await accept(link)]).toEqual(
    [401, undefined, 404],
  )
})

test('changing a password needs the old one, and ends the other sessions', async () => {
  const here = await newPerson(millrace, 'viewer')
  const there = await signIn(millrace, here.email)
  const change = (current) => here.statusOf('POST /me/password', { current, password: OTHER })
  expect([await change('a wrong guess'), await change(PASSWORD)]).toEqual([400, 200])
  expect([await here.statusOf('GET /me'), await there.statusOf('GET /me')]).toEqual([200, 401])
  expect(await signIn(millrace, here.email)).toBeUndefined()
  expect(await signIn(millrace, here.email, OTHER)).toBeDefined()
  expect(await Promise.all(Array.from({ length: 9 }, () => change('a wrong guess')))).toContain(429)
})

test('a password link keeps the role that the person has when it is used', async () => {
  const person = await newPerson(millrace, 'operator', true)
  const { link } = await millrace.api(`POST /people/${person.email}/password-link`)
  await millrace.api(`PUT /people/${person.email}`, { role: 'viewer' })
  expect(await accept(link, { password: OTHER })).toBe(200)
  expect(await person.statusOf('GET /me')).toBe(401)
  expect(await (await signIn(millrace, person.email, OTHER)).api('GET /me')).toMatchObject({
    permissions: ['read'],
  })
})

test('millrace admin recover lets an admin back in, with the server running or not', async () => {
  const own = await startMillrace()
  const recover = async (email, more) => {
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...own.env, ...more }
    return (
      await promisify(execFile)(process.execPath, [BIN, 'admin', 'recover', email], { env })
    ).stdout.trim()
  }
  const roleOf = async (email) => (await (await signIn(own, email, OTHER)).api('GET /me')).role
  const { email } = await newPerson(own, 'viewer')
  const link = await recover(email.toUpperCase())
  expect(link).toContain(`${own.url}/invitation?token=`)
  expect([await accept(link, { password: OTHER }, own), await roleOf(email)]).toEqual([200, 'admin'])

  await own.stop()
  const offline = await recover('rescuer@example.org')
  await own.start()
  expect([await accept(offline, { password: OTHER }, own), await roleOf('rescuer@example.org')]).toEqual([
    200,
    'admin',
  ])
  expect((await own.api('GET /audit?search=recover')).items).toMatchObject([
    { actorType: 'system' },
    { actorType: 'system' },
  ])
  await expect(recover(email, { MILLRACE_DATA_DIR: scratchFolder() })).rejects.toThrow(
    'There is no Millrace in',
  )
}, 180_000)
