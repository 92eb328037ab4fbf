import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { runCommand, startCommand } from '../support/command-line.js'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'
import { scratchFolder } from '../support/scratch.js'

const millrace = useMillrace()
const run = (args, options) => runCommand(millrace, args, options)
const messagesOf = async (topic) => (await millrace.api(`GET /topics/${topic}/messages?order=oldest`)).items

function fileOf(name, content) {
  const file = path.join(scratchFolder(), name)
  writeFileSync(file, content)
  return file
}

// Over a megabyte, so that it takes several requests.
const LONG = numbered(3000).map(({ n }) => `${JSON.stringify({ n, pad: 'x'.repeat(500) })}\n`)

test('publish keeps bytes, keys and properties', async () => {
  const topic = await millrace.topic()
  const input = '\ufeff{"id":"a","price":1.10}\r\n\r\n{"id":null}'
  const args = ['publish', topic, '--key-path', '$.id', '--key', '日本', '--property', 'by=Zoë=1', '--json']
  expect(JSON.parse((await run(args, { input })).stdout)).toEqual({ topic, accepted: 2 })
  await run(['publish', topic, fileOf('one.json', '{\n  "whole": true\n}\n')])
  expect(await messagesOf(topic)).toMatchObject([
    { key: 'a', body: '{"id":"a","price":1.10}', properties: { by: 'Zoë=1' } },
    { key: '日本' },
    { body: '{\n  "whole": true\n}\n' },
  ])
})

test("publish finds a file's bad line first, and says how far a pipe got", async () => {
  const topic = await millrace.topic()
  const text = `${LONG.join('')}{oops}\n`
  const fromFile = await run(['publish', topic, fileOf('orders.ndjson', text)])
  expect(fromFile).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/line 3001.*Nothing was published/),
  })
  expect(await messagesOf(topic)).toEqual([])
  const { code, stderr } = await run(['publish', topic], { input: text })
  const { messages } = await millrace.api(`GET /topics/${topic}/deletion`)
  expect([code, stderr]).toEqual([1, expect.stringContaining('line 3001')])
  expect(stderr).toContain(
    `The ${messages.toLocaleString('en')} messages up to line ${messages} had been published`,
  )
})

test('publish waits out a rate limit', async () => {
  const topic = await millrace.topic({ rateLimit: 2000 })
  const { stdout } = await run(['publish', topic, fileOf('orders.ndjson', LONG.join(''))])
  expect(stdout).toBe(`Published 3,000 messages to ${topic}.\n`)
})

test('tail prints the latest, then each new one whole', async () => {
  const topic = await millrace.topic()
  await millrace.publish(topic, numbered(300, 2))
  const earlier = await run(['tail', topic, '-n', '250', '--no-follow', '--json'])
  expect(
    earlier.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).offset),
  ).toEqual(numbered(250, 0, 50).map(({ n }) => n))
  const tail = startCommand(millrace, ['tail', topic, '-n', '1', '--key', 'k0'])
  onTestFinished(tail.stop)
  await expect.poll(() => tail.stdout).toBe('{"n":298,"key":"k0"}\n')
  const large = { key: 'k0', pad: 'x'.repeat(10_000) }
  await millrace.publish(topic, [{ key: 'k1' }, large])
  await expect.poll(() => tail.stdout).toBe(`{"n":298,"key":"k0"}\n${JSON.stringify(large)}\n`)
})

test('status shows dead letters, and redrive sends them again', async () => {
  const endpoint = await startEndpoint(() => 500)
  const topic = await millrace.topic()
  await millrace.publish(topic, numbered(3))
  const { group, progress } = await millrace.subscribe(topic, { sink: endpoint.sink, errorRetryTimes: 0 })
  await expect.poll(progress).toMatchObject({ dead: 3 })
  expect((await run(['status'])).stdout).toMatch(new RegExp(`${group} +${topic} +\\w+ +0 +3 .*HTTP 500`))
  expect(JSON.parse((await run(['status', '--json'])).stdout).totals.dead).toBe(3)

  endpoint.answer = () => 200
  expect(await run(['redrive'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--all') })
  expect(await run(['redrive', '--group', 'nope'])).toMatchObject({ code: 1 })
  const counted = await run(['redrive', '--dry-run', '--json'])
  expect(JSON.parse(counted.stdout)).toEqual({ matched: 3, resent: 0, causes: { 'HTTP 500': 3 } })
  const { key } = await millrace.api('POST /keys', {
    name: 'own',
    permissions: ['read', 'operate'],
    topics: [topic],
  })
  const sent = await run(['redrive', '--group', group, '--topic', topic], { env: { MILLRACE_KEY: key } })
  expect(sent.stdout).toContain('3 dead letters queued')
  await expect.poll(progress).toMatchObject({ dead: 0, delivered: 3 })
})
