import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { localTime } from '@/lib/pipeline/rules/envelope'
import { RapidApplication, River } from '@/lib/sdk/rivers'
import { useMillrace } from '../support/fixtures.js'
import { ADMIN_KEY, ROOT, uniqueName } from '../support/millrace.js'
import { scratchFolder } from '../support/scratch.js'

const millrace = useMillrace()

const environment = (topic, more) => ({
  MILLRACE_URL: millrace.url,
  MILLRACE_KEY: ADMIN_KEY,
  KAFKA_RAPID_TOPIC: topic,
  KAFKA_RESET_POLICY: 'earliest',
  HTTP_PORT: '0',
  SECURE_LOG_FILE: path.join(scratchFolder(), 'secure.log'),
  ...more,
})

function rapidFor(env) {
  const rapid = RapidApplication.create({ KAFKA_CONSUMER_GROUP_ID: uniqueName('service'), ...env })
  rapid.log.level = 'silent'
  onTestFinished(rapid.stop)
  return rapid
}

async function published(topic) {
  const { body } = await millrace.request(`GET /topics/${topic}/export`)
  return body
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}
const events = async (topic, name) =>
  (await published(topic)).filter(({ body }) => body['@event_name'] === name)

test('the two example services solve a need, answer a ping and stop on SIGTERM', async () => {
  const topic = await millrace.topic()
  const services = ['prices', 'bookings'].map((name) => {
    const service = spawn(process.execPath, [`examples/rivers/${name}.js`], {
      cwd: ROOT,
      env: environment(topic),
      stdio: ['ignore', 'ignore', 'inherit'],
    })
    onTestFinished(() => service.kill('SIGKILL'))
    return service
  })
  await millrace.publish(topic, [
    { key: 'PX-7', '@event_name': 'parcel_booked', parcel: 'PX-7', kilos: 2, mode: 'rail' },
    { '@event_name': 'ping', ping_time: localTime() },
  ])
  await expect
    .poll(() => events(topic, 'parcel_quoted'))
    .toMatchObject([
      { key: 'PX-7', body: { parcel: 'PX-7', cents: 500, '@forårsaket_av': { behov: ['Price'] } } },
    ])
  await expect
    .poll(async () => (await events(topic, 'pong')).map(({ body }) => body.app_name).sort())
    .toEqual(['bookings', 'prices'])

  const exits = services.map((service) => once(service, 'exit'))
  for (const service of services) service.kill('SIGTERM')
  expect((await Promise.all(exits)).map(([code]) => code)).toEqual([0, 0])
  const announced = (await published(topic))
    .map(({ body }) => body)
    .filter((body) => body.app_name === 'prices' && !body.pong_time)
  expect(announced.map((body) => body['@event_name'])).toEqual(
    ['up', 'ready', 'stop', 'not_ready', 'down'].map((name) => `application_${name}`),
  )
})

test('onStartup finishes before the first message, and the probes follow the lifecycle', async () => {
  const topic = await millrace.topic()
  await millrace.publish(topic, [{ '@event_name': 'early' }])
  const rapid = rapidFor(environment(topic))
  const get = async (address) => {
    const response = await fetch(`http://127.0.0.1:${rapid.port}${address}`)
    return `${response.status} ${await response.text()}`
  }
  const seen = []
  for (const event of ['onReady', 'onNotReady', 'onShutdownSignal', 'onShutdown', 'onShutdownComplete'])
    rapid.register({ [event]: () => seen.push(event) })
  rapid.register({
    onStartup: async () => seen.push(await get('/isalive'), await get('/isready')),
    onShutdown: () => Promise.reject(new Error('is only logged')),
  })
  new River(rapid, 'all').register({ onPacket: () => seen.push('onPacket') })
  await rapid.start()
  await expect.poll(() => seen).toContain('onPacket')
  expect(await get('/isready')).toBe('200 READY')
  expect(await get('/metrics')).toContain(
    `message_counter{rapid="${topic}",river="all",event_name="early",validated="ok"} 1`,
  )
  await rapid.stop()
  expect(seen.join()).toBe(
    '200 ALIVE,503 NOT READY,onReady,onPacket,onShutdownSignal,onNotReady,onShutdown,onShutdownComplete',
  )
})

test('it reads extra topics, publishes only on the rapid, and takes its key from a file', async () => {
  const [topic, extra] = [await millrace.topic(), await millrace.topic()]
  const keyFile = path.join(scratchFolder(), 'key')
  writeFileSync(keyFile, `${ADMIN_KEY}\n`)
  await millrace.publish(extra, [{ key: 'k', question: 1 }])
  const rapid = rapidFor(
    environment(topic, { KAFKA_EXTRA_TOPIC: extra, MILLRACE_KEY: '', MILLRACE_KEY_FILE: keyFile }),
  )
  new River(rapid)
    .precondition((rules) => rules.requireKey('question'))
    .register({ onPacket: (_, context, metadata) => context.publish({ from: metadata.topic }) })
  await rapid.start()
  await expect.poll(() => published(topic)).toMatchObject([{ key: 'k', body: { from: extra } }])
  expect(await published(extra)).toHaveLength(1)
})

test('a handler that throws gets the retry budget, and only the secure log shows the message', async () => {
  const topic = await millrace.topic()
  const { group, progress } = await millrace.subscribe(topic, {
    sink: { type: 'pull' },
    errorRetryTimes: 2,
    retryIntervals: '10;10',
  })
  const env = environment(topic, { KAFKA_CONSUMER_GROUP_ID: group })
  const rapid = rapidFor(env)
  const warn = vi.spyOn(rapid.log, 'warn')
  const onPacket = vi.fn((packet) => {
    if (packet.get('name') === 'private-one') throw new Error('No such person: private-one')
  })
  new River(rapid).validate((rules) => rules.requireKey('name')).register({ onPacket })
  await rapid.start()
  await millrace.publish(topic, [{ name: 'private-one' }, { name: 'fine' }, { note: 'private-two' }])
  await expect.poll(progress).toMatchObject({ lag: 0, dead: 1, delivered: 2 })
  await rapid.stop()

  expect(onPacket).toHaveBeenCalledTimes(4)
  expect(warn).toHaveBeenCalledTimes(4)
  expect(JSON.stringify(warn.mock.calls)).not.toContain('private')
  expect(readFileSync(env.SECURE_LOG_FILE, 'utf8')).toMatch(/No such person: private-one.*private-two/s)
  expect(statSync(env.SECURE_LOG_FILE).mode & 0o777).toBe(0o600)
})

test('it does not start if onStartup throws or its topic is missing', async () => {
  const failing = rapidFor(environment(await millrace.topic()))
  failing.register({ onStartup: () => Promise.reject(new Error('migration failed')) })
  await expect(failing.start()).rejects.toThrow('migration failed')
  expect(failing.isAlive).toBe(false)
  await expect(rapidFor(environment('no-such-topic')).start()).rejects.toThrow('no-such-topic')
})

test('it rides out a restart of Millrace', async () => {
  const topic = await millrace.topic()
  const rapid = rapidFor(environment(topic))
  const seen = []
  rapid.register({ onReady: () => seen.push('ready'), onNotReady: () => seen.push('not ready') })
  new River(rapid).register({ onPacket: () => seen.push('packet') })
  await rapid.start()
  await expect.poll(() => seen).toEqual(['ready'])
  await millrace.stop()
  await expect.poll(() => seen).toEqual(['ready', 'not ready'])
  await millrace.start()
  await millrace.publish(topic, [{}])
  await expect.poll(() => seen).toEqual(['ready', 'not ready', 'ready', 'packet'])
})
