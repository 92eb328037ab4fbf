import { expect, test } from 'vitest'
import { useMillrace } from '../support/fixtures.js'
import { largeSample, SAMPLE_NAME, SAMPLE_ROWS, sample } from '../support/kbart.js'

const millrace = useMillrace()

const published = async () => (await millrace.request('GET /topics/kbart.rows')).body.messages ?? 0
const storedFiles = async () => (await millrace.sql('SELECT FROM stored_file')).length

async function settled(id) {
  const read = () => millrace.api(`GET /kbart/uploads/${id}`)
  await expect.poll(async () => (await read()).status).not.toBe('checking')
  return read()
}

async function upload(...given) {
  const { status, body } = await millrace.upload(...given)
  expect(status).toBe(202)
  return settled(body.id)
}

test('each row becomes a message, in file order, with its package, line and the total', async () => {
  const done = await upload(SAMPLE_NAME, sample)
  expect(done).toMatchObject({
    status: 'published',
    topic: 'kbart.rows',
    rows: { read: SAMPLE_ROWS, published: SAMPLE_ROWS, rejected: 0 },
  })
  const messages = (await millrace.api('GET /topics/kbart.rows/messages?limit=200')).items.reverse()
  expect(messages.map(({ body }) => JSON.parse(body).line)).toEqual(
    Array.from({ length: SAMPLE_ROWS }, (_, index) => index + 2),
  )
  expect(messages[0]).toMatchObject({
    key: 'Weirside_Global_RiverStudies:ws-1',
    origin: { upload: done.id, line: 2 },
  })
  expect(JSON.parse(messages.at(-1).body)).toMatchObject({
    provider: 'Weirside',
    zone: 'Global',
    package: 'RiverStudies',
    date: '2026-11-02',
    total: SAMPLE_ROWS,
    publication_title: 'Zeitschrift für Wetlands',
    first_author: '',
  })
})

test('one bad row holds the whole file, until it is released', async () => {
  const before = await published()
  const held = await upload('Weirside_Global_Held_2026-11-02.txt', `${sample}a stray line\n`)
  expect(held).toMatchObject({
    status: 'held',
    rows: { read: 121, published: 0, rejected: 1 },
    faults: [{ line: 122 }],
  })
  expect(await published()).toBe(before)

  await millrace.api(`POST /kbart/uploads/${held.id}/publish`)
  expect(await settled(held.id)).toMatchObject({
    status: 'published',
    rows: { read: 121, published: 120, rejected: 1 },
  })
  expect((await millrace.request(`POST /kbart/uploads/${held.id}/publish`)).status).toBe(409)
  expect(await published()).toBe(before + 120)
})

test('a held upload can be cancelled', async () => {
  const held = await upload('Weirside_Global_Cancelled_2026-11-02.txt', `${sample}a stray line\n`)
  expect(await millrace.api(`POST /kbart/uploads/${held.id}/cancel`)).toMatchObject({ status: 'refused' })
  expect((await millrace.request(`POST /kbart/uploads/${held.id}/publish`)).status).toBe(409)
})

test('a name that says too little is refused, unless fields say the rest', async () => {
  const before = await storedFiles()
  const { status, body } = await millrace.upload('titles.txt', sample, { provider: 'Weirside' })
  expect([status, body.errors.map(({ field }) => field)]).toEqual([422, ['package', 'date']])
  expect(await storedFiles()).toBe(before)
  const fields = { provider: 'Weirside', package: 'Named', date: '2026-01-05' }
  expect(await upload('titles.txt', sample, fields)).toMatchObject({
    ...fields,
    zone: 'Global',
    status: 'published',
  })
})

test.each([
  ['an empty file', '', 'empty'],
  ['a header alone', `${sample.split('\n')[0]}\n`, 'no rows'],
  ['rows without a header', sample.slice(sample.indexOf('\n') + 1), 'no KBART header'],
  ['a picture', Buffer.from('89504e470d0a1a0a0000000d494844520000000100000001', 'hex'), 'not text'],
  ['an endless line', 'x'.repeat(3_000_000), 'Line 1 is longer'],
])('%s is refused with its cause', async (_, content, cause) => {
  expect(await upload('Weirside_Global_Bad_2026-11-02.txt', content)).toMatchObject({
    status: 'refused',
    reason: expect.stringContaining(cause),
  })
})

test('a request that is no form, or is cut off, leaves nothing behind', async () => {
  const before = await storedFiles()
  expect((await millrace.request('POST /kbart/uploads', sample)).status).toBe(415)
  const unfinished = `--edge\r\nContent-Disposition: form-data; name="file"; filename="${SAMPLE_NAME}"\r\n\r\n${sample}`
  const cut = await millrace.request('POST /kbart/uploads', unfinished, {
    'content-type': 'multipart/form-data; boundary=edge',
  })
  expect([cut.status, cut.body.detail]).toEqual([400, expect.stringContaining('cut off')])
  expect(await storedFiles()).toBe(before)
})

test('a server that is killed while it publishes a file starts the file again, and doubles no row', async () => {
  const before = await published()
  const { body } = await millrace.upload('Weirside_Global_Large_2026-11-02.txt', largeSample(100_000))
  await expect
    .poll(async () => (await millrace.sql('SELECT FROM batch WHERE stage IS NOT NULL')).length)
    .toBeGreaterThan(0)
  await millrace.kill()
  expect(await millrace.sql('SELECT status FROM kbart_upload WHERE id = $1', [body.id])).toEqual([
    { status: 'checking' },
  ])

  await millrace.start()
  expect(await settled(body.id)).toMatchObject({ status: 'published', rows: { published: 100_000 } })
  expect(await published()).toBe(before + 100_000)
})
