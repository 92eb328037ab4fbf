import { startBullMq } from './bullmq.js'
import { startGraphileWorker } from './graphile-worker.js'
import { startNats } from './nats.js'

/** Every peer, delivering to `url`: fed by its own client, and behind an HTTP server. */
export async function startPeers(url) {
  const peers = [await startBullMq(url), await startGraphileWorker(url), await startNats(url)]
  if (peers.includes(undefined)) console.log('nats-server is not installed, so NATS JetStream is left out.')
  const direct = peers.filter(Boolean)
  return { direct, overHttp: await Promise.all(direct.map((peer) => peer.overHttp())) }
}
