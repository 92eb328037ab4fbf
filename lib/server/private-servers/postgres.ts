import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import pg from 'pg'
import { notePrivateDatabase } from '@/lib/platform/disk'
import { Problem } from '@/lib/platform/problem'
import { keptSecret } from '@/lib/server/data-folder'
import { LOOPBACK } from '@/lib/server/process-record'
import { type PrivateServer, startDaemon } from './daemon'
import { findPostgres } from './postgres-programs'

const ROLE = 'millrace'
const SETTINGS = [
  `listen_addresses=${LOOPBACK}`,
  'unix_socket_directories=',
  'shared_buffers=256MB',
  'max_wal_size=2GB',
  'jit=off',
  'log_checkpoints=off',
]

type Owner = { uid: number; gid: number } | undefined

export async function startPrivatePostgres(dataDir: string, join = false): Promise<PrivateServer> {
  const cluster = path.join(dataDir, 'postgres')
  const versionFile = path.join(cluster, 'PG_VERSION')
  const version = fs.existsSync(versionFile) ? Number(fs.readFileSync(versionFile, 'utf8')) : undefined
  const programs = await findPostgres(version)
  const password = keptSecret(dataDir, 'postgres.password')
  if (!version) await createCluster(programs, cluster, password)
  notePrivateDatabase(cluster)
  const { uid, gid } = fs.statSync(cluster)
  const owner = process.getuid?.() === 0 ? { uid, gid } : undefined

  return startDaemon(
    dataDir,
    {
      name: 'PostgreSQL',
      url: (port) => `postgresql://${ROLE}:${password}@${LOOPBACK}:${port}/postgres`,
      spawn(port, log) {
        // The last server is known to be gone, but its process id may be in use again. PostgreSQL's
        // shared memory still keeps two servers out of one cluster.
        fs.rmSync(path.join(cluster, 'postmaster.pid'), { force: true })
        const args = [...SETTINGS, `port=${port}`].flatMap((setting) => ['-c', setting])
        return spawnOnCluster(path.join(programs, 'postgres'), args, cluster, owner, log)
      },
      async ping(url) {
        const client = new pg.Client({ connectionString: url, ssl: false }).on('error', () => {})
        await client.connect()
        await client.end()
        return true
      },
    },
    join,
  )
}

/** Works in another folder and renames it, so that an interrupted start leaves no half-made cluster. */
async function createCluster(programs: string, cluster: string, password: string): Promise<void> {
  const owner = unprivilegedOwner()
  const unfinished = `${cluster}.new`
  const scratch = fs.mkdtempSync(path.join(tmpdir(), 'millrace-'))
  const passwordFile = path.join(scratch, 'password')
  try {
    fs.rmSync(unfinished, { recursive: true, force: true })
    fs.mkdirSync(unfinished, { mode: 0o700 })
    fs.writeFileSync(passwordFile, password, { mode: 0o600 })
    if (owner)
      for (const file of [unfinished, scratch, passwordFile]) fs.chownSync(file, owner.uid, owner.gid)
    const args = [
      '-U',
      ROLE,
      '--auth=scram-sha-256',
      `--pwfile=${passwordFile}`,
      '--encoding=UTF8',
      '--no-locale',
    ]
    const initdb = spawnOnCluster(path.join(programs, 'initdb'), args, unfinished, owner, 'pipe')
    initdb.stdout?.resume()
    const [errors, [status]] = await Promise.all([initdb.stderr && text(initdb.stderr), once(initdb, 'exit')])
    if (status !== 0) throw new Problem(500, `Could not create the database in ${cluster}:\n${errors}`)
    fs.renameSync(unfinished, cluster)
  } finally {
    fs.rmSync(scratch, { recursive: true })
  }
}

/** PostgreSQL refuses to run as root. */
function unprivilegedOwner(): Owner {
  if (process.getuid?.() !== 0) return undefined
  const idOf = (flag: string, user: string) =>
    Number(spawnSync('id', [flag, user], { encoding: 'utf8' }).stdout)
  const user = idOf('-u', 'postgres') > 0 ? 'postgres' : 'nobody'
  return { uid: idOf('-u', user), gid: idOf('-g', user) }
}

/** Another user may be unable to walk the path to the cluster (under /root, say), so it inherits the open folder. */
function spawnOnCluster(
  program: string,
  args: string[],
  cluster: string,
  owner: Owner,
  output: number | 'pipe',
): ChildProcess {
  const folder = fs.openSync(cluster, 'r')
  const reachable = owner && process.platform === 'linux' ? '/proc/self/fd/3' : cluster
  try {
    return spawn(program, ['-D', reachable, ...args], {
      ...owner,
      cwd: '/',
      env: { PATH: process.env.PATH, LC_ALL: 'C', NODE_ENV: process.env.NODE_ENV },
      detached: true,
      stdio: ['ignore', output, output, folder],
    })
  } finally {
    fs.closeSync(folder)
  }
}
