import { expect, test } from 'vitest'
import { lines, read } from '../support/data-sheet.js'

test.each([10, 150, 450])(
  'a quoted cell of %i lines near the top does not hide the separator',
  async (count) => {
    const note = Array.from({ length: count }, (_, line) => `line ${line}`).join('\n')
    const { values } = await read(lines('name,note', `a,"${note}"`, 'b,short'))
    expect(values).toEqual([
      ['a', note],
      ['b', 'short'],
    ])
  },
)
