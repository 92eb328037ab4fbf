import { checkPage, expect, test } from './fixtures.js'

test('the API reference is searched and read, with nothing from outside', async ({ page, millrace }) => {
  const origins = new Set()
  page.on('request', (request) => origins.add(new URL(request.url()).origin))
  await page.goto('/api-reference')
  await expect(page.getByRole('heading', { name: 'Dead letters' })).toBeVisible()

  await page.getByLabel('Search the operations').fill('put subscriptions')
  await expect(page.getByRole('heading', { name: 'Dead letters' })).toBeHidden()
  await page.getByText('/groups/{group}/subscriptions/{topic}', { exact: true }).click()
  await expect(
    page.getByText(`curl -X PUT '${millrace.url}/api/v1/groups/GROUP/subscriptions/TOPIC'`),
  ).toBeVisible()
  await page.getByText('type "redis": Redis').first().click()
  await expect(page.getByText('ttlSeconds')).toBeVisible()
  await checkPage(page, 'api-reference')
  expect([...origins]).toEqual([millrace.url])
})
