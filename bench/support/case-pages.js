import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'

const itemAt = (index) =>
  JSON.stringify({
    '@type': 'DossierStatus',
    index,
    dossiernummer: `K-${index % 5000}`,
    dossiernaam: `Premie ${randomBytes(12).toString('hex')}`,
    doorverwijzingUrl: `https://example.org/dossiers/K-${index % 5000}`,
    wijzigingsdatum: new Date(1.8e12 + index * 1000).toISOString().slice(0, -1),
    product: 300 + (index % 20),
    status: { vlaamseFase: 'Behandeling', vlaamseCode: 'Ontvankelijk', detail: null, actie: null },
    'dossier beheerder': {
      naam: 'Loket',
      dienst: null,
      adres: { straat: 'Kade', huisnummer: String(index % 200), postcode: '9000', gemeente: 'Gent' },
    },
    agenten: [{ '@type': 'BurgerAgent', rijksregisternummer: String(1e10 + index) }],
  })

/** A case system that costs next to nothing, since a slow one would flatter the comparison. */
export async function serveCases({ count }) {
  const items = Array.from({ length: count }, (_, index) => `${itemAt(index)},`)
  const starts = [0]
  for (const item of items) starts.push(starts.at(-1) + item.length)
  const all = Buffer.from(items.join(''))
  const [open, close] = ['{"elementen":[', ']}'].map((text) => Buffer.from(text))
  let requests = 0
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://cases')
    if (pathname === '/requests') return response.end(String(requests))
    requests++
    const from = Math.min(Number(searchParams.get('index')), count)
    const to = Math.min(from + Number(searchParams.get('limiet')), count)
    response.setHeader('content-type', 'application/json')
    response.end(
      Buffer.concat([open, all.subarray(starts[from], Math.max(starts[from], starts[to] - 1)), close]),
    )
  })
  server.keepAliveTimeout = 65_000
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${server.address().port}`, bytes: all.length }
}
