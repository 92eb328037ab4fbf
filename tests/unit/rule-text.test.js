import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readList, readPaths, showList } from '@/components/pipeline/rule-text'

test('values are read as they are typed', () => {
  expect(readList('air, 12, "12", true, 007, null, "a, b",')).toEqual([
    'air',
    12,
    '12',
    true,
    '007',
    'null',
    'a, b',
  ])
  expect(readPaths('12, a.b')).toEqual(['12', 'a.b'])
})

test('showing a list and reading it back changes nothing', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a1,"\\ \n') })
  fc.assert(
    fc.property(fc.array(fc.oneof(text, fc.integer(), fc.boolean())), (values) => {
      expect(readList(showList(values))).toEqual(values)
    }),
    { seed: 4, numRuns: 500 },
  )
})
