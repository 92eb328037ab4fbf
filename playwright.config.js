import { defineConfig } from '@playwright/test'
import { findOrInstall, onPath } from './lib/server/programs.ts'

const executablePath = await findOrInstall({
  name: 'Chromium',
  find: () =>
    onPath(
      'chromium',
      'chromium-browser',
      'google-chrome',
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    ),
  apt: ['chromium'],
  brew: ['--cask', 'google-chrome'],
})

export default defineConfig({
  testDir: 'tests/browser',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 2,
  reporter: 'list',
  use: { launchOptions: { executablePath }, viewport: { width: 1360, height: 900 }, actionTimeout: 20_000 },
})
