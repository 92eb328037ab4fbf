import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import manifest from '../../package.json'
import { ROOT } from '../support/millrace.js'
import { pages, readPage } from './pages.js'

/** As GitHub makes them. */
function anchorsOf({ prose }) {
  const slugs = [...prose.matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length
    return earlier ? `${slug}-${earlier}` : slug
  })
}

const linksOf = ({ file, prose }) =>
  [...prose.replace(/`[^`\n]*`/g, '').matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => {
    const [target, anchor] = link.split('#')
    return { link, anchor, file: target ? path.join(path.dirname(file), target) : file }
  })

function isBroken({ link, file, anchor }) {
  // Tests call no other host, so only the form of an outside link is checked.
  if (/^\w+:/.test(link)) return !link.startsWith('https://') || !URL.canParse(link)
  if (!existsSync(path.join(ROOT, file))) return true
  return anchor !== undefined && !anchorsOf(readPage(file)).includes(anchor)
}

test('every link leads to a file and a heading that exist', () => {
  const broken = pages.flatMap((page) =>
    linksOf(page)
      .filter(isBroken)
      .map(({ link }) => `${page.file}: ${link}`),
  )
  expect(broken).toEqual([])
})

test("the README's index has every page", () => {
  const linked = linksOf(readPage('README.md')).map(({ file }) => file)
  expect(
    pages.map(({ file }) => file).filter((file) => file.startsWith('docs/') && !linked.includes(file)),
  ).toEqual([])
})

test('every npm script that a page names exists', () => {
  const named = pages.flatMap(({ prose, examples }) =>
    [prose, ...examples.map(({ code }) => code)].flatMap((text) => text.match(/(?<=npm run )[\w-]+/g) ?? []),
  )
  expect(named).toContain('demo')
  expect(named.filter((name) => !(name in manifest.scripts))).toEqual([])
})
