import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { BIN, numbered } from '../support/millrace.js'
import { test as base, checkPage, expect } from './fixtures.js'

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  simulator: async ({}, use) => {
    const options = '--port 0 --json --backlog 40 --rate 0 --verdict-ms 20 --first-index 9007199254740954'
    const child = spawn(process.execPath, [BIN, 'simulate', ...options.split(' ')])
    await use(JSON.parse(await once(child.stdout, 'data')))
    child.kill()
  },
})

const click = (page, name) => page.getByRole('button', { name, exact: true }).click()

test('from the simulator through a poller to DOSIS', async ({ page, millrace, simulator: { url, sink } }) => {
  await page.goto('/pollers')
  await page.getByRole('link', { name: 'New poller' }).first().click()
  await page.getByLabel('URL', { exact: true }).fill(url)
  await click(page, 'Fetch and propose')
  await expect(page.getByLabel('Kind of API')).toHaveValue('dosis')
  await expect(page.getByText('40 items on the first two pages')).toBeVisible()
  await page.getByLabel('Name', { exact: true }).fill('poller-cases')
  await click(page, 'Create and start')
  await expect(page.getByText('9007199254740993').first()).toBeVisible()
  await checkPage(page, 'poller')

  await page.getByRole('link', { name: 'Subscribe' }).click()
  await page.getByLabel('Group', { exact: true }).fill('poller-dosis')
  await page.getByLabel('Deliver to').selectOption({ label: 'DOSIS' })
  const fields = {
    'DOSIS URL': 'baseUrl',
    'Source URI': 'bronUri',
    'Token URL': 'tokenUrl',
    'Client ID': 'clientId',
    'Private key': 'privateKey',
  }
  for (const [label, name] of Object.entries(fields))
    await page.getByLabel(label, { exact: true }).fill(sink[name])
  await click(page, 'Create and start')
  await expect(page.getByRole('progressbar')).toHaveAttribute('aria-valuetext', '40 of 40')
  expect(await millrace.api('GET /groups/poller-dosis/subscriptions/poller-cases/progress')).toMatchObject({
    delivered: 40,
  })

  await page.goto('/pollers/poller-cases')
  await page.getByRole('link', { name: /^Poll \d/ }).click()
  await expect(page.getByRole('link', { name: /poller-dosis/ })).toBeVisible()
  await checkPage(page, 'poller-poll')

  await page.goBack()
  await click(page, 'Pause')
  await click(page, 'Move cursor')
  await page.getByLabel('Cursor', { exact: true }).fill('9007199254740990')
  await expect(page.getByText('Up to 3 items will be published again.')).toBeVisible()
  await page.getByRole('dialog').getByRole('button', { name: 'Move cursor' }).click()
  await click(page, 'Resume')
  await expect(page.getByText('43', { exact: true })).toBeVisible()
  await click(page, 'Delete')
  await click(page, 'Delete poller')
  await expect(page).toHaveURL(/\/pollers$/)
})

test('a poller is proposed from a URL, fails, and is reactivated', async ({ page, millrace, endpoint }) => {
  const orders = numbered(6).map(({ n }) => ({ id: `order-${n}`, updatedAt: `2020-01-0${n + 1}T09:00:00Z` }))
  const list = ({ url }) => ({
    body: JSON.stringify(
      url.includes('pageToken')
        ? { data: orders.slice(3) }
        : { data: orders.slice(0, 3), nextPageToken: 'b' },
    ),
  })
  endpoint.answer = list
  await page.goto('/new-poller')
  await page.getByLabel('Name', { exact: true }).fill('poller-orders')
  await page.getByLabel('URL', { exact: true }).fill(endpoint.url)
  await page.keyboard.press('Enter')
  await expect(page.getByLabel('Item path')).toHaveValue('$.data')
  await expect(page.getByLabel('Cursor path')).toHaveValue('$.updatedAt')
  await expect(page.getByRole('list', { name: 'Messages' }).getByRole('listitem')).toHaveCount(6)
  await page.getByText('Advanced').click()
  await page.getByLabel('Retries').fill('1')
  await page.getByLabel('Delay (ms)').fill('300000')
  await checkPage(page, 'poller-new')

  await page.getByLabel('Token parameter').fill('wrong')
  await click(page, 'Preview the messages')
  await expect(page.getByText('The page repeats an earlier one')).toBeVisible()
  await page.getByLabel('Token parameter').fill('pageToken')
  endpoint.answer = () => ({ body: '<html>Closed for maintenance</html>' })
  await click(page, 'Create and start')
  await expect(page.getByText(/It tries again in \d+ min/)).toBeVisible()
  await checkPage(page, 'poller-failing')
  await click(page, 'Poll now')
  await expect(page.getByText('It deactivated itself after 2 failures in a row')).toBeVisible()
  await page.getByRole('link', { name: 'See the failed poll' }).click()
  await expect(page.getByText('Closed for maintenance')).toBeVisible()

  await page.goto('/pollers/poller-orders/edit')
  await page.getByLabel('Delay (ms)').fill('60000')
  await click(page, 'Save')
  endpoint.answer = list
  await click(page, 'Reactivate')
  await expect(page.getByText('2020-01-06T09:00:00.000Z').first()).toBeVisible()
  await page.goto('/pollers')
  await expect(page.getByRole('row', { name: /poller-orders/ })).toContainText('Up to date')
  await checkPage(page, 'pollers')
  await millrace.api('DELETE /pollers/poller-orders')
})
