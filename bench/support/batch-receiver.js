import { on, once } from 'node:events'
import { createServer } from 'node:http'
import { inOwnProcess } from './processes.js'

const BEFORE_ID = '\n{"id":"'

/** Like receiver.js, for batches: it counts the distinct message ids in signed requests, and parses no body. */
export async function startBatchReceiver() {
  const { child, result: url } = await inOwnProcess(import.meta.url, 'serve')
  const expect = async (count) => {
    const reports = on(child, 'message', { signal: AbortSignal.timeout(60_000) })
    child.send(count)
    await reports.next()
    return { arrived: reports.next().finally(() => reports.return()) }
  }
  return { url, expect }
}

export async function serve() {
  let round
  process.on('message', (count) => {
    round = { count, ids: new Set() }
    process.send('ready')
  })
  const take = (body) => {
    const { ids, count } = round
    const before = ids.size
    for (let at = body.indexOf(BEFORE_ID); at !== -1; at = body.indexOf(BEFORE_ID, at)) {
      at += BEFORE_ID.length
      ids.add(body.latin1Slice(at, body.indexOf(0x22, at)))
    }
    if (before < count && ids.size >= count) process.send('arrived')
  }
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    const chunks = []
    request.on('data', (chunk) => chunks.push(chunk))
    request.on('end', () => {
      response.writeHead(204).end()
      if (request.headers['webhook-signature']) take(Buffer.concat(chunks))
    })
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return `http://127.0.0.1:${server.address().port}/batches`
}
