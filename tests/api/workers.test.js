import { expect, test } from 'vitest'
import { gate } from '../support/endpoint.js'
import { startEndpoint, useMillrace } from '../support/fixtures.js'
import { numbered } from '../support/millrace.js'
import { startSecondServer } from '../support/second-server.js'

const millrace = useMillrace()
const processes = async () => (await millrace.api('GET /workers')).items

test('each process tells its host and its jobs by name', async () => {
  const { opened, open } = gate()
  const { sink } = await startEndpoint(() => opened)
  const topic = await millrace.topic()
  const { group } = await millrace.subscribe(topic, { sink })
  await millrace.publish(topic, numbered(1))
  const delivery = async () =>
    (await processes()).flatMap(({ duties }) => duties).find(({ name }) => name === 'deliver')
  await expect.poll(delivery).toMatchObject({ running: 1, jobs: [{ subject: `${topic} → ${group}` }] })
  open(200)
  expect(await processes()).toMatchObject([
    { role: 'web', state: 'alive', pid: millrace.process.pid, address: millrace.url },
    { role: 'worker', state: 'alive', pid: millrace.workerPid },
  ])
})

test('one that stops says so, and one that is killed goes silent', async () => {
  const second = await startSecondServer(millrace)
  const { workerPid } = second
  const stateOf = async (wanted) => (await processes()).find(({ pid }) => pid === wanted).state
  process.kill(workerPid, 'SIGKILL')
  await second.stop()
  await millrace.sql(`UPDATE process SET seen_at = seen_at - interval '21 seconds' WHERE pid = $1`, [
    workerPid,
  ])
  expect([await stateOf(second.process.pid), await stateOf(workerPid)]).toEqual(['stopped', 'silent'])
})
