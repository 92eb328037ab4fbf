import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { sinkReference } from '@/lib/sinks/reference'

test('docs/sink-reference.md is current', () => {
  const page = readFileSync(new URL('../../docs/sink-reference.md', import.meta.url), 'utf8')
  expect(page, 'Run: node scripts/run-typescript.js scripts/sink-reference.ts').toBe(sinkReference())
})
