// Installs Millrace outside the checkout, from a tarball and from a git URL, and does the main job with each.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { root, run } from '../../scripts/run.js'
import { Endpoint } from '../support/endpoint.js'
import { ADMIN_KEY, Millrace } from '../support/millrace.js'
import { removeScratchFolders, scratchFolder } from '../support/scratch.js'

const SAMPLE = 'Weirside_Global_RiverStudies_2026-11-02.txt'
const PROGRAM = `
import { Producer } from 'millrace/sdk'
import { River } from 'millrace/sdk/rivers'

const producer = new Producer()
const id: string = await producer.send('kbart.rows', { river: River.name })
await producer.close()
// @ts-expect-error A topic is named by text.
export const wrong = () => producer.send(id.length, {})
`

const sources = {
  tarball() {
    const folder = scratchFolder()
    run('npm', ['pack', '--pack-destination', folder], { quiet: true })
    return path.join(folder, readdirSync(folder)[0] ?? '')
  },
  git: () => `git+${pathToFileURL(root)}`,
}

/** @param {string} source */
async function check(source) {
  const cwd = scratchFolder()
  writeFileSync(path.join(cwd, 'package.json'), '{"type":"module"}')
  run('npm', ['install', '--no-audit', '--no-fund', source, '@types/node@20'], { cwd, quiet: true })
  run('npx', ['--no', '--', 'millrace', '--version'], { cwd, quiet: true })
  const millrace = new Millrace({}, { bin: path.join(cwd, 'node_modules', '.bin', 'millrace') })
  const endpoint = await new Endpoint().open()
  try {
    await millrace.start()
    await checkConsole(millrace.url)
    const sample = readFileSync(path.join(root, 'tests', 'samples', SAMPLE))
    const { id } = (await millrace.upload(SAMPLE, sample)).body
    const { rows } = await until(
      () => millrace.api(`GET /kbart/uploads/${id}`),
      ({ status }) => status === 'published',
    )
    const script = 'checked = true; return true'
    const { progress } = await millrace.subscribe('kbart.rows', {
      sink: endpoint.sink,
      startAt: 'earliest',
      script,
    })

    writeFileSync(path.join(cwd, 'program.ts'), PROGRAM)
    run('tsc', ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node', 'program.ts'], {
      cwd,
    })
    Object.assign(process.env, { MILLRACE_URL: millrace.url, MILLRACE_KEY: ADMIN_KEY })
    run(process.execPath, ['program.js'], { cwd })
    await until(progress, ({ delivered }) => delivered === rows.published + 1)
    assert.equal(endpoint.accepted.length, rows.published + 1)
  } finally {
    await Promise.all([millrace.stop(), endpoint.close()])
  }
}

/** @param {string} url */
async function checkConsole(url) {
  const page = await (await fetch(url, { headers: { authorization: `Bearer ${ADMIN_KEY}` } })).text()
  const files = new Set(page.match(/\/_next\/static\/[\w./~-]+\.(js|css)/g))
  assert.ok(files.size > 0, 'The Overview names no script or style')
  for (const file of [...files, '/icon.svg']) assert.equal((await fetch(url + file)).status, 200, file)
}

/**
 * @template State
 * @param {() => Promise<State>} read
 * @param {(state: State) => boolean} isDone
 */
async function until(read, isDone) {
  for (const deadline = Date.now() + 60_000; ; await sleep(100)) {
    const state = await read()
    if (isDone(state)) return state
    assert.ok(Date.now() < deadline, `Stuck at ${JSON.stringify(state)}`)
  }
}

try {
  for (const [name, source] of Object.entries(sources)) {
    if (process.argv[2] && process.argv[2] !== name) continue
    await check(source())
    console.log(`From ${name}: the console, an upload, a script, delivery and the typed SDK work.`)
  }
} finally {
  removeScratchFolders()
}
