import { once } from 'node:events'
import { chownSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import path from 'node:path'
import { createServer } from 'node:tls'
import { afterAll, expect, inject, onTestFinished, test } from 'vitest'
import { startPrivatePostgres } from '@/lib/server/private-servers/postgres'
import { newCertificate } from '../support/certificate.js'
import { runCommand } from '../support/command-line.js'
import { query, startEndpoint, startMillrace } from '../support/fixtures.js'
import { Millrace, numbered } from '../support/millrace.js'
import { removeScratchFolders, scratchFolder } from '../support/scratch.js'

afterAll(removeScratchFolders)

/** As a provider runs it: TLS only, under its own authority, and with no superuser for the customer. */
async function startManagedPostgres(folder) {
  const server = await startPrivatePostgres(folder)
  onTestFinished(server.stop)
  const cluster = path.join(folder, 'postgres')
  const { keyFile: key, certFile: cert } = newCertificate(cluster)
  const { uid, gid } = statSync(cluster)
  chownSync(key, uid, gid)
  for (const statement of [
    `CREATE ROLE tenant LOGIN PASSWORD 'p@ss/word'`,
    'CREATE DATABASE rented OWNER tenant',
    'CREATE DATABASE restored OWNER tenant',
    'ALTER SYSTEM SET ssl = on',
  ])
    await query(server.url, statement)
  writeFileSync(path.join(cluster, 'pg_hba.conf'), 'hostssl all all all scram-sha-256\n')
  await query(server.url, 'SELECT pg_reload_conf()')
  await expect
    .poll(() => query(server.url, 'SELECT').catch(({ message }) => message))
    .toContain('no encryption')
  return { url: `postgresql://tenant:p%40ss%2Fword@localhost:${new URL(server.url).port}/rented`, key, cert }
}

/** A TLS proxy that, as providers' do, finds the customer's Redis by the name in the handshake. */
async function startManagedRedis({ key, cert }) {
  const url = new URL(inject('redisUrl'))
  const proxy = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (client) => {
    if (client.servername !== 'localhost') return client.destroy()
    const redis = connect(Number(url.port), url.hostname)
    for (const socket of [client, redis]) socket.on('error', () => {})
    client.pipe(redis).pipe(client)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close())
  return `rediss://:${url.password}@localhost:${proxy.address().port}`
}

test('managed servers work and are backed up over TLS, and a certificate that is not trusted is refused', {
  timeout: 120_000,
}, async () => {
  const postgres = await startManagedPostgres(scratchFolder())
  const env = {
    DATABASE_URL: `${postgres.url}?sslmode=verify-full`,
    REDIS_URL: await startManagedRedis(postgres),
  }
  await expect(new Millrace(env).start()).rejects.toThrow(/self.signed certificate/)

  const millrace = await startMillrace({ ...env, NODE_EXTRA_CA_CERTS: postgres.cert })
  const [topic, endpoint] = await Promise.all([millrace.topic(), startEndpoint()])
  const { progress } = await millrace.subscribe(topic, { sink: endpoint.sink })
  await millrace.publish(topic, numbered(10))
  await expect.poll(progress).toMatchObject({ delivered: 10 })

  const backup = path.join(scratchFolder(), 'backup')
  const run = (command, more) =>
    runCommand({}, [command, backup], { env: { ...millrace.env, PATH: process.env.PATH, ...more } })
  expect(await run('backup')).toMatchObject({ code: 0, stderr: '' })
  const elsewhere = {
    DATABASE_URL: env.DATABASE_URL.replace('/rented', '/restored'),
    MILLRACE_DATA_DIR: scratchFolder(),
  }
  expect(await run('restore', elsewhere)).toMatchObject({ code: 0, stderr: '' })
  await millrace.stop()
  const restored = await startMillrace({ ...millrace.env, ...elsewhere })
  expect((await restored.api('GET /subscriptions')).items).toMatchObject([{ topic, delivered: 10 }])
})
