import { execSync } from 'node:child_process'
import { ADMIN_KEY, numbered } from '../support/millrace.js'
import { checkPage, expect, test } from './fixtures.js'

test("a pull subscription is made in the form, and consumed with the page's own curl example", async ({
  page,
  millrace,
}) => {
  await millrace.api('PUT /topics/pull-orders', {})
  await millrace.publish('pull-orders', numbered(3))
  await page.goto('/subscribe?topic=pull-orders')
  await page.getByLabel('Group', { exact: true }).fill('pull-billing')
  await page.getByLabel('Deliver to').selectOption({ label: 'Pull (SDK or HTTP)' })
  await checkPage(page, 'pull-form')
  await page.getByRole('button', { name: 'Create and start' }).click()
  await expect(page.getByText('No consumer has asked for messages lately')).toBeVisible()

  await page.getByRole('button', { name: 'Connect a consumer' }).click()
  const [pull, ack] = (await page.getByText(/^curl /).textContent()).split('\n\n')
  await checkPage(page, 'pull-connect')
  await page.getByRole('button', { name: 'Close' }).click()
  const env = { PATH: process.env.PATH, MILLRACE_URL: millrace.url, MILLRACE_KEY: ADMIN_KEY }
  const run = (command) => JSON.parse(execSync(command, { env, stdio: 'pipe' }))
  const receipts = run(pull).messages.map(({ receipt }) => receipt)
  expect(run(ack.replace('RECEIPT', receipts.join('","')))).toEqual({ recorded: 3, late: 0 })

  await expect(page.getByRole('progressbar')).toHaveAttribute('aria-valuetext', '3 of 3')
  await expect(
    page.getByRole('table', { name: 'Consumers' }).getByRole('cell', { name: '3', exact: true }),
  ).toBeVisible()
  await checkPage(page, 'pull-subscription')
})
