import { checkPage, expect, test } from './fixtures.js'

const rule = (name, ...args) => ({ rule: name, args })

test('rules and transit are built in the form, with each fault at its field', async ({
  page,
  millrace,
  endpoint,
}) => {
  await millrace.api('PUT /topics/ruled-parcels', {})
  await millrace.publish('ruled-parcels', [{ '@id': 'p1', mode: 'rail', dock: 12, lines: [{ sku: 'A' }] }])
  const { path } = await millrace.subscribe(
    'ruled-parcels',
    { sink: endpoint.sink },
    { group: 'ruled', start: false },
  )
  await page.goto('/groups/ruled/ruled-parcels/edit')
  await page.getByText('Filter and reshape').click()
  const click = (name) => page.getByRole('button', { name, exact: true }).click()
  const field = (label) => page.getByLabel(label, { exact: true })
  async function addRule(number, name, path) {
    await click(number.includes('.') ? `Add a rule inside rule ${number[0]}` : 'Add a rule')
    await field(`Rule ${number}: test`).selectOption(name)
    if (path) await field(`Rule ${number}: field`).fill(path)
  }
  async function addMapping(number, target, source) {
    await click('Add a mapping')
    await field(`Mapping ${number}: target`).fill(target)
    await field(`Mapping ${number}: source`).fill(source)
  }

  await addRule('1', 'forbid', 'to be removed')
  await addRule('2', 'demandAny', 'mode')
  await field('Rule 2: values').pressSequentially('air, rail, "12"')
  await addRule('3', 'requireArray', 'lines')
  await addRule('3.1', 'requireKey')
  await addRule('4', 'precondition')
  await addRule('4.1', 'requireValue', 'dock')
  await field('Rule 4.1: value').fill('12')
  await click('Remove rule 1')
  await expect(field('Rule 1: values')).toHaveValue('air, rail, "12"')
  await addMapping(1, '$.id', "$['@id']")
  await addMapping(2, '$.id', '$.lines[*].sku')

  await click('Save')
  await expect(field('Rule 2.1: field')).toBeFocused()
  await expect(field('Rule 2.1: field')).toHaveAccessibleDescription(/Name a field/)
  await expect(field('Mapping 2: target')).toHaveAccessibleDescription('Target: Clashes with the target $.id')
  await checkPage(page, 'rules-and-transit')

  await field('Rule 2.1: field').fill('sku')
  await field('Mapping 2: target').fill('$.skus')
  await click('Save')
  await click('Save the change')
  await expect(
    page.getByText('mode must be one of "air", "rail", "12", or the message is filtered out.'),
  ).toBeVisible()
  await click('Start')
  await expect.poll(() => endpoint.accepted.map(({ json }) => json)).toEqual([{ id: 'p1', skus: ['A'] }])
  expect((await millrace.api(`GET ${path}`)).rules).toEqual([
    rule('demandAny', 'mode', ['air', 'rail', '12']),
    rule('requireArray', 'lines', [rule('requireKey', 'sku')]),
    rule('precondition', [rule('requireValue', 'dock', 12)]),
  ])
})
