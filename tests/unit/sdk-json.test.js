import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseJson, stringifyJson } from '@/lib/sdk/json'

const SEED = { seed: 1, numRuns: 300 }

test('any 64-bit integer comes back with every digit', () => {
  const integers = fc.bigInt(-(2n ** 63n), 2n ** 64n)
  fc.assert(
    fc.property(integers, (id) => {
      expect(BigInt(parseJson(stringifyJson({ id })).id)).toBe(id)
    }),
    SEED,
  )
})

test('a long number beside other values changes nothing about them', () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      fc.pre(!/(?<![.\d])\d{16}/.test(text))
      expect(parseJson(`[9007199254740993,${text}]`)).toEqual([9007199254740993n, JSON.parse(text)])
    }),
    SEED,
  )
})

test.each([
  '{"amount":0.12345678901234567890}',
  '[1e999]',
  '{"__proto__":{"admin":true},"id":9007199254740993}',
])('%s is written back as it was read', (text) => {
  expect(stringifyJson(parseJson(text))).toBe(text)
  expect(parseJson(text).admin).toBeUndefined()
})
