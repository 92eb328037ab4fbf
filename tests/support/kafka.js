import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'

/** For `findOrInstall`, given its `onPath`. */
export const kcatProgram = (onPath) => ({
  name: 'kcat',
  find: () => onPath('kcat'),
  apt: ['kcat'],
  brew: ['kcat'],
})

/**
 * librdkafka's mock cluster, which kcat hosts, with kcat as an independent client. A topic appears
 * when it is first named, has four partitions, and keeps the latest 5 MiB of each.
 */
export async function startKafka(kcat, brokerCount = 1) {
  const mock = ['-X', `test.mock.num.brokers=${brokerCount}`]
  // The mock's addresses replace the one given.
  const child = spawn(kcat, ['-b', '127.0.0.1:1', ...mock, '-P', '-t', 'keepalive'], {
    stdio: ['pipe', 'ignore', 'pipe'],
  })
  const brokers = await new Promise((resolve, reject) => {
    let log = ''
    child.stderr.on('data', (text) => {
      log += text
      const found = /replaced with (\S+)\n/.exec(log)
      if (found) resolve(found[1].split(','))
    })
    child.once('close', () => reject(new Error(log)))
  })

  const run = (args, input, broker = brokers[0]) =>
    new Promise((resolve, reject) => {
      const options = { encoding: 'latin1', maxBuffer: 2 ** 28 }
      const done = (error, output) => (error ? reject(error) : resolve(output))
      execFile(kcat, ['-b', broker, '-q', ...args], options, done).stdin.end(input)
    })
  const consume = async (topic, ...format) =>
    (await run(['-C', '-t', topic, '-e', '-X', 'fetch.wait.max.ms=10', '-X', 'check.crcs=true', ...format]))
      .split('\n')
      .filter(Boolean)

  return {
    brokers,
    run,
    /** Each line is `key|value`, or a value alone. Keys are placed as the Java client places them. */
    produce: (topic, lines, ...more) =>
      run(
        ['-P', '-t', topic, '-K', '|', '-X', 'partitioner=murmur2_random', ...more],
        Buffer.from(`${lines.join('\n')}\n`, 'latin1'),
      ),
    /** A line for each record, in kcat's format, with a character for each byte. */
    lines: (topic, format) => consume(topic, '-f', `${format}\n`),
    json: async (topic) => (await consume(topic)).map((line) => JSON.parse(Buffer.from(line, 'latin1'))),
    async stop() {
      child.kill('SIGKILL')
      await once(child, 'close')
    },
  }
}
