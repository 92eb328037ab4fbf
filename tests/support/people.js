import { uniqueName } from './millrace.js'

export const PASSWORD = 'a long enough password'
export const tokenOf = (link) => new URL(link).searchParams.get('token')

/** Calls with these headers in place of the admin key. `fetch` takes any path of the server. */
export function callerWith(millrace, headers) {
  const own = { authorization: '', origin: millrace.url, ...headers }
  return {
    headers: own,
    request: (route, body, more) => millrace.request(route, body, { ...own, ...more }),
    api: (route, body, more) => millrace.api(route, body, { ...own, ...more }),
    statusOf: async (route, body) => (await millrace.request(route, body, own)).status,
    fetch: (path) => fetch(millrace.url + path, { headers: own, redirect: 'manual' }),
  }
}

export const cookiesOf = ({ headers }) =>
  headers
    .getSetCookie()
    .map((each) => each.split(';')[0])
    .join('; ')

/** Undefined if the password is refused. */
export async function signIn(millrace, email, password = PASSWORD) {
  await millrace.sql?.('DELETE FROM auth_rate_limit')
  const answer = await callerWith(millrace).request('POST /../auth/sign-in/email', { email, password })
  if (answer.status === 401) return undefined
  if (answer.status !== 200) throw new Error(`Signing in: ${answer.status}`)
  return { email, ...callerWith(millrace, { cookie: cookiesOf(answer) }) }
}

/** Invited, joined and signed in. */
export async function newPerson(millrace, role, bodies = false) {
  const email = `${uniqueName(role)}@example.org`
  const { link } = await millrace.api('POST /invitations', { email, role, bodies })
  await callerWith(millrace).api('POST /invitation/accept', {
    token: tokenOf(link),
    name: role,
    password: PASSWORD,
  })
  return signIn(millrace, email)
}

export async function newKey(millrace, permissions, topics) {
  const { id, key } = await millrace.api('POST /keys', { name: uniqueName('key'), permissions, topics })
  return { id, ...callerWith(millrace, { authorization: `Bearer ${key}` }) }
}

/** Every operation that the API describes, such as 'GET /topics/{topic}'. */
export async function routesOf(millrace) {
  const { paths } = await millrace.api('GET /openapi.json')
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  )
}
