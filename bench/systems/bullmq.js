import { Queue, Worker } from 'bullmq'
import { peer } from '../support/ingress.js'
import { inOwnProcess, onStop } from '../support/processes.js'
import { IN_FLIGHT, signedPoster } from '../support/signed-post.js'
import { startDurableRedis } from './durable-redis.js'

/** A job for each message, on a Redis that syncs every write. */
export async function startBullMq(url) {
  const connection = await startDurableRedis()
  await inOwnProcess(import.meta.url, 'consume', { connection, url })
  return peer(import.meta.url, connection, { name: 'BullMQ, a job for each message', fsyncs: true })
}

export function producer(connection) {
  const queue = new Queue('bench', { connection, defaultJobOptions: { removeOnComplete: true } })
  onStop(() => queue.close())
  return (messages) =>
    messages.length === 1
      ? queue.add('post', messages[0])
      : queue.addBulk(messages.map((data) => ({ name: 'post', data })))
}

export async function consume({ connection, url }) {
  const post = signedPoster(url)
  await new Worker('bench', ({ id, data }) => post(id, Buffer.from(data)), {
    connection,
    concurrency: IN_FLIGHT,
  }).waitUntilReady()
}
