import { once } from 'node:events'
import { createWriteStream } from 'node:fs'
import { sample } from '../../tests/support/kbart.js'

function issn(number) {
  const digits = String(number).padStart(7, '0')
  const check = (11 - ([...digits].reduce((sum, digit, at) => sum + digit * (8 - at), 0) % 11)) % 11
  return `${digits.slice(0, 4)}-${digits.slice(4)}${check === 10 ? 'X' : check}`
}

/**
 * Writes `count` distinct titles, some with accents, after the tests' sample. In a `later`
 * version one title in a hundred has another embargo, and one in a thousand is replaced.
 */
export async function writeTitleList(path, count, { later = false } = {}) {
  const [header, ...models] = sample.trimEnd().split('\n')
  const file = createWriteStream(path)
  let text = `${header}\n`
  for (let row = 0; row < count; row++) {
    const n = later && row % 1000 === 1 ? count + row : row
    const cells = models[n % models.length].split('\t')
    cells[0] += `, series ${n}`
    cells[1] = issn(2 * n + 1)
    cells[2] = issn(2 * n + 2)
    cells[9] = `https://weirside.example/journals/${n}`
    cells[11] = `ws-${n}`
    if (later && n % 100 === 0) cells[12] = 'P7Y'
    text += `${cells.join('\t')}\n`
    if (text.length < 1_000_000) continue
    if (!file.write(text)) await once(file, 'drain')
    text = ''
  }
  await once(file.end(text), 'close')
}
