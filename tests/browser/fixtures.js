import AxeBuilder from '@axe-core/playwright'
import { test as base, expect } from '@playwright/test'
import { Endpoint } from '../support/endpoint.js'
import { Millrace } from '../support/millrace.js'
import { PICTURES, patternOf } from './routes.js'

export { expect }
export const ADMIN = { name: 'Admin', email: 'admin@example.org', password: 'a long enough password' }

/** `millrace` is one server for all tests, and `page` is signed in to it. A page's uncaught error fails the test. */
export const test = base.extend({
  millrace: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const millrace = await new Millrace().start()
      await millrace.api('POST /setup', {
        ...ADMIN,
        token: new URL(millrace.setupLink).searchParams.get('token'),
      })
      const signedIn = await millrace.request('POST /../auth/sign-in/email', ADMIN, { origin: millrace.url })
      const [name, value] = signedIn.headers.get('set-cookie').split(';')[0].split('=')
      await use(Object.assign(millrace, { cookie: { name, value, url: millrace.url } }))
      await millrace.stop()
    },
    { scope: 'worker' },
  ],
  baseURL: ({ millrace }, use) => use(millrace.url),
  page: async ({ page, millrace }, use) => {
    const errors = []
    page.on('pageerror', (error) => errors.push(error.message))
    await page.context().addCookies([millrace.cookie])
    await use(page)
    expect(errors).toEqual([])
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  endpoint: async ({}, use) => {
    const endpoint = await new Endpoint().open()
    await use(endpoint)
    await endpoint.close()
  },
})

/**
 * Checks the page as it stands: axe finds nothing serious in either theme, and it fits a phone.
 * Pictures of it are left in test-results/screens.
 */
export async function checkPage(page, name) {
  const desktop = page.viewportSize()
  const picture = (suffix) =>
    page.screenshot({ path: `test-results/screens/${name}${suffix}.png`, fullPage: true })
  const route = Object.keys(PICTURES).find((each) => PICTURES[each] === name)
  if (route) await expect(page).toHaveURL(({ pathname }) => patternOf(route).test(pathname))
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0)
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme })
    await page.evaluate(() => {
      for (const animation of document.getAnimations())
        if (animation instanceof CSSTransition) animation.finish()
    })
    const { violations } = await new AxeBuilder({ page }).exclude('[data-sonner-toaster]').analyze()
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}, ${colorScheme}, ${id}: ${html}`)),
    ).toEqual([])
    await picture(colorScheme === 'dark' ? '-dark' : '')
  }
  await page.setViewportSize({ width: 390, height: 800 })
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390)
  await picture('-phone')
  await page.setViewportSize(desktop)
}
