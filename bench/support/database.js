import pg from 'pg'
import { onStop } from './processes.js'
import { childrenOf } from './usage.js'

/** A connection to a Millrace's private PostgreSQL, and the ids of that server's processes. */
export async function openDatabase(millrace) {
  const client = new pg.Client(millrace.privateDatabaseUrl)
  await client.connect()
  onStop(() => client.end())
  const { pid } = millrace.privateServer('postgresql')
  return { ask: async (text) => (await client.query(text)).rows[0], pids: () => [pid, ...childrenOf(pid)] }
}
