import { expect, test } from 'vitest'
import { nextDueAt } from '@/lib/log/delayed/timing'

test('exponential gaps are the powers of the base, up to a day', () => {
  const gaps = [0, 1, 2, 15, 16, 5_000].map((occurrence) => nextDueAt({ base: 2 }, occurrence, 0) / 1000)
  expect(gaps).toEqual([2, 4, 8, 65_536, 86_400, 86_400])
})

test('an interval may be longer than a day, and "times" counts the first occurrence', () => {
  const weekly = { every: 604_800, times: 2 }
  expect([nextDueAt(weekly, 0, 5), nextDueAt(weekly, 1, 5)]).toEqual([604_800_005, undefined])
})
