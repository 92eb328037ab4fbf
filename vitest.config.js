import { defineConfig } from 'vitest/config'

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    include: ['tests/**/*.test.js'],
    globalSetup: 'tests/support/shared-servers.js',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Most of a test's time is spent waiting for a server, not computing.
    maxWorkers: 3,
  },
})
