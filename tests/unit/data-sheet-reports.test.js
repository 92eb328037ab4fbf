import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { lines, read } from '../support/data-sheet.js'

const totals = (...rows) => Object.fromEntries(rows.map((row) => [row, 'total']))
const LIST = ['Health;100,5', 'Schools;250,25', 'Roads;75,1']

describe('rows that sum others under a name of their own', () => {
  test.each([
    ['first', ['Wales;425,85', ...LIST], totals(2)],
    ['last, in any language', [...LIST, 'Jumla;425,85'], totals(5)],
    [
      'as in a pivot table',
      ['North;350,75', LIST[0], LIST[1], 'South;75,1', LIST[2], 'Grand Total;425,85'],
      totals(2, 5, 7),
    ],
    [
      'below their rows',
      [LIST[0], LIST[1], 'Current;350,75', LIST[2], 'Dams;5', 'Capital;80,1'],
      totals(4, 7),
    ],
    ['rounded', ['Wales;425851', 'a;100500', 'b;250250', 'c;75100', 'd;0'], totals(2)],
    [
      'beside round rows that add up by chance',
      ['Wales;2075,1', 'a;1000', 'b;400', 'c;600', 'd;75,1'],
      totals(2),
    ],
    [
      'with a part that is named',
      ['Wales;425,85', LIST[0], 'of which: drugs;20', LIST[1], LIST[2]],
      { 2: 'total', 4: 'part' },
    ],
    [
      'with parts that follow',
      ['Debt, of which:;90', '- interest;20', '- fees;5', LIST[0]],
      { 3: 'part', 4: 'part' },
    ],
    [
      'but not a part of a total that comes first',
      ['Total;425,85', `of which: ${LIST[0]}`, LIST[1], LIST[2]],
      totals(2),
    ],
    ['each above its group', ['A total;35', 'a;10', 'b;25', 'B total;7', 'c;7', 'd;0'], totals(2, 5)],
    ['nor a person called Davon', [LIST[0], 'Davon Smith;20', LIST[1]], {}],
    ['nor one payment that is split', ['a;350,75', LIST[0], LIST[1]], {}],
    ['nor one that is reversed', ['a;123,45', 'b;-123,45', 'c;123,45', 'd;123,45'], {}],
    ['nor a place or a supplier', [LIST[0], 'Somme;900', 'Aube;3', 'Total de Mexico SA;7', LIST[2]], {}],
  ])('%s', async (_, rows, aside) => {
    expect((await read(lines('item;amount', ...rows))).aside).toEqual(aside)
  })

  test('round sums are believed where codes or blank cells agree, and otherwise reported', async () => {
    const coded = 'code;item;plan\n1;A;300\n11;a;100\n12;b;200\n2;B;900\n21;c;400\n22;d;500'
    expect((await read(coded)).aside).toEqual(totals(2, 5))
    expect((await read('dept;item;plan\nA;;300\n;a;100\n;b;200\nB;;900\n;c;400\n;d;500')).aside).toEqual(
      totals(2, 5),
    )
    expect(await read(coded.replace(/^\w+;/gm, ''))).toMatchObject({
      aside: {},
      warnings: [expect.stringContaining('read as data: 2, 5.')],
    })
  })

  test('keeping totals keeps parents and parts', async () => {
    const content = lines('item;amount', 'Wales;425,85', LIST[0], 'of which: drugs;20', LIST[1], LIST[2])
    expect((await read(content, { keep: ['total'] })).aside).toEqual({})
    expect((await read(content, { keepRows: [2] })).aside).toEqual({ 4: 'part' })
  })

  test('a report longer than the sample leaves just its leaves', async () => {
    const cents = fc.noBias(fc.integer({ min: 10_000, max: 9_999_999 }))
    const groups = fc.sample(fc.array(cents, { minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 500 })
    const sum = (amounts) => amounts.reduce((all, one) => all + one)
    const row = (name, amount) => `${name};${amount / 100}`
    const rows = groups.flatMap((group) => [
      row('Office', sum(group)),
      ...group.map((one) => row('item', one)),
    ])
    const { values } = await read(lines('item;amount', row('State', sum(groups.flat())), ...rows))
    expect(values).toEqual(groups.flat().map((one) => ['item', String(one / 100)]))
  })

  test('a list of round grants loses none', async () => {
    const costs = fc.array(fc.constantFrom(500, 1000, 1500, 2000, 2500, 5000), {
      minLength: 3,
      maxLength: 15,
    })
    const property = fc.asyncProperty(costs, async (amounts) => {
      const rows = amounts.map((cost, at) => `club ${'abcdefghijklmno'[at]};${cost};${cost * 0.75}`)
      expect((await read(lines('name;cost;grant', ...rows))).aside).toEqual({})
    })
    await fc.assert(property, { seed: 1, numRuns: 200 })
  })
})

test('sums carried over a page break, and a count after the total, are set aside', async () => {
  const sheet = await read(
    lines(
      'date,payee,amount',
      '2024-01-01,a,5',
      '2024-01-02,b,7',
      ',Carried forward,12',
      ',Brought forward,12',
      '2024-01-03,c,1',
      ',Total,13',
      ',Number of records,3',
    ),
  )
  expect(sheet.aside).toEqual(totals(4, 5, 7, 8))
})
