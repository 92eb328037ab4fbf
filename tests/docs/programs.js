// Runs the examples that are shell or JavaScript.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import path from 'node:path'
import { expect, onTestFinished } from 'vitest'

/** A shell example with one of these cannot run inside a test. */
export const CANNOT_RUN = [
  [/^npm (start|run demo)|millrace start/m, 'it starts Millrace, which tests/server and tests/api/demo do'],
  [/^npm (test|run bench)/m, 'it runs the tests or the benchmarks'],
  [/^npm (pack|install|run build)/m, 'it builds or installs, which npm run check-package does'],
  [/millrace restore/, 'it fills another data folder, which tests/server does'],
]

// A refusal fails the example. A command that runs until Ctrl-C is stopped at its first output.
const SHELL = `set -eo pipefail
curl() { command curl --fail-with-body --silent --show-error --noproxy '*' "$@"; }
npx() { "$@"; }
millrace() {
  case "$*" in
    simulate*) until_output "$@" --port 0 ;;
    tail*--no-follow*) node "$MILLRACE_BIN" "$@" ;;
    tail*) until_output "$@" ;;
    *) node "$MILLRACE_BIN" "$@" ;;
  esac
}
until_output() {
  rm -f output
  node "$MILLRACE_BIN" "$@" > output &
  until [ -s output ]; do kill -0 $!; sleep 0.1; done
  kill $!
}
`

// What a fragment leaves to the code around it.
const AROUND = `import assert from 'node:assert/strict'
import * as sdk from 'millrace/sdk'
import * as rivers from 'millrace/sdk/rivers'
const producer = new sdk.Producer()
process.once('beforeExit', () => producer.close())
Object.assign(globalThis, sdk, rivers, {
  assert,
  producer,
  source: [{ id: 1, customer: 'c1' }],
  report(error) { throw error },
  bill() {},
  archive() {},
  addMyRivers: (rapid) =>
    new rivers.River(rapid, 'prices')
      .validate((rules) => rules.requireKey('kilos'))
      .register({ onPacket: (packet, context) => context.publish(packet.solve('Price', packet.get('kilos') * 250)) }),
})
`

/** What it leaves in the background lives until the test ends. */
function start(command, args, { folder, env }, moreEnv) {
  const options = {
    cwd: folder,
    env: { ...env, ...moreEnv },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  }
  const child = spawn(command, args, options)
  let output = ''
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      output += chunk
    })
  const closed = once(child, 'close')
  const stop = () => {
    try {
      process.kill(-child.pid, 'SIGKILL')
    } catch (error) {
      if (error.code !== 'ESRCH') throw error
    }
    return closed
  }
  onTestFinished(stop)
  const exited = once(child, 'exit')
  return {
    stop,
    exited,
    output: () => output,
    async succeeds() {
      const [code] = await exited
      if (code !== 0) await stop()
      expect(code, output).toBe(0)
    },
  }
}

function startNode(code, stage) {
  writeFileSync(path.join(stage.folder, 'around.mjs'), AROUND)
  writeFileSync(path.join(stage.folder, 'example.mjs'), stage.localize(code))
  const rapid = {
    KAFKA_RAPID_TOPIC: 'rapid',
    KAFKA_CONSUMER_GROUP_ID: 'example',
    KAFKA_RESET_POLICY: 'earliest',
  }
  return start(process.execPath, ['--import', './around.mjs', 'example.mjs'], stage, rapid)
}

export const runShell = (code, stage, env) =>
  start('bash', ['-c', SHELL + stage.localize(code)], stage, env).succeeds()

export const runProgram = (code, stage) => startNode(code, stage).succeeds()

/** A program that goes on running must finish the messages that wait for it. */
export async function runService(code, stage) {
  const { millrace } = stage
  const delivered = async () =>
    (await millrace.api('GET /subscriptions')).items.reduce((sum, each) => sum + each.delivered, 0)
  const before = await delivered()
  await millrace.publish('rapid', [{ '@event_name': 'behov', '@behov': ['Price'], kilos: 2 }])
  const service = startNode(code, stage)
  await Promise.race([
    expect.poll(delivered, { interval: 200 }).toBeGreaterThan(before),
    service.exited.then(() => expect.unreachable(`It ended:\n${service.output()}`)),
  ])
  await service.stop()
}

/** Part of a webhook's handler, which is to answer "not now". */
export async function runHandler(code, { millrace }) {
  const handle = new (async () => {}).constructor('response', 'order', 'accountExists', code)
  const server = createServer(async (_, response) => {
    await handle(response, {}, () => false)
    response.end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const sink = { type: 'http', urls: [`http://127.0.0.1:${server.address().port}`] }
  // An error would be a dead letter at once.
  const { progress } = await millrace.subscribe('orders', {
    sink,
    errorRetryTimes: 0,
    retryIntervals: '600000',
  })
  await expect.poll(progress).toMatchObject({ retrying: 1, delivered: 0, dead: 0 })
}

export async function runScript(script, { millrace }) {
  const messages = ['{"id": 7, "qty": 3, "status": "paid"}']
  const { results } = await millrace.api('POST /pipeline/try', { script, messages })
  expect(results).toMatchObject([{ outcome: 'pass' }])
}
