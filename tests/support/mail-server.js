import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { SMTPServer } from 'smtp-server'

/** A mail server on loopback that wants the password "sesame-1234". Encryption needs a certificate. */
export async function startMailServer(security = 'none', { key, cert } = {}) {
  const mails = []
  const server = new SMTPServer({
    ...(security === 'none'
      ? { disabledCommands: ['STARTTLS'], allowInsecureAuth: true }
      : { key, cert, secure: security === 'tls' }),
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _, done) =>
      password === 'sesame-1234' ? done(null, { user: username }) : done(new Error('Wrong password')),
    async onData(stream, { envelope, secure }, done) {
      const raw = await text(stream)
      const end = raw.indexOf('\r\n\r\n')
      const headers = raw
        .slice(0, end)
        .replace(/\r\n[ \t]/g, ' ')
        .split('\r\n')
      mails.push({
        to: envelope.rcptTo.map(({ address }) => address),
        headers,
        body: raw.slice(end + 4),
        secure,
      })
      done()
    },
  })
  server.on('error', () => {})
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const target = {
    type: 'email',
    to: ['ops@example.org'],
    from: 'millrace@example.org',
    host: '127.0.0.1',
    port: server.server.address().port,
    security,
    user: 'millrace',
    password: 'sesame-1234',
  }
  return { mails, target, close: () => new Promise((resolve) => server.close(resolve)) }
}
