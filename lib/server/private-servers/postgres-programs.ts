import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import path from 'node:path'
import { findOrInstall, onPath } from '@/lib/server/programs'

const OLDEST_VERSION = 14
// Debian, Homebrew and Red Hat keep each version in a folder of its own, off the PATH.
const VERSIONED_FOLDERS: [parent: string, name: RegExp][] = [
  ['/usr/lib/postgresql', /^\d+$/],
  ['/opt/homebrew/opt', /^postgresql@\d+$/],
  ['/usr/local/opt', /^postgresql@\d+$/],
  ['/home/linuxbrew/.linuxbrew/opt', /^postgresql@\d+$/],
  ['/usr', /^pgsql-\d+$/],
]

/** The folder with `postgres` and `initdb`: of this major version, or else the newest installed. */
export function findPostgres(version?: number): Promise<string> {
  const fits = (found: number) => (version ? found === version : found >= OLDEST_VERSION)
  return findOrInstall({
    name: version
      ? `PostgreSQL ${version}, which wrote the data folder,`
      : `PostgreSQL ${OLDEST_VERSION} or later`,
    find: () => installed('postgres').find((candidate) => fits(candidate.version))?.folder,
    apt: [version ? `postgresql-${version}` : 'postgresql'],
    brew: [`postgresql@${version ?? 17}`],
    alternative: 'Or set DATABASE_URL to a server that you already have.',
  })
}

/** The newest installed `pg_dump` or `pg_restore`, which works with every older server. */
export async function findPostgresTool(name: string): Promise<string> {
  const find = () => installed(name).find(({ version }) => version >= OLDEST_VERSION)?.folder
  return path.join(
    await findOrInstall({ name, find, apt: ['postgresql-client'], brew: ['postgresql@17'] }),
    name,
  )
}

function installed(program: string): { folder: string; version: number }[] {
  const found = onPath(program)
  const folders = VERSIONED_FOLDERS.filter(([parent]) => existsSync(parent)).flatMap(([parent, name]) =>
    readdirSync(parent)
      .filter((entry) => name.test(entry))
      .map((entry) => path.join(parent, entry, 'bin')),
  )
  return [...folders, ...(found ? [path.dirname(realpathSync(found))] : [])]
    .map((folder) => {
      const { stdout } = spawnSync(path.join(folder, program), ['--version'], { encoding: 'utf8' })
      return { folder, version: Number(/\d+/.exec(stdout ?? '')?.[0] ?? 0) }
    })
    .sort((a, b) => b.version - a.version)
}
