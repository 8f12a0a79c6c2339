// The browser tests run against dist/, which the global set-up serves from a sub-path.
import { defineConfig } from '@playwright/test';
import { launchOptions } from './scripts/site/chromium.ts';

export default defineConfig({
  testDir: 'tests',
  globalSetup: './scripts/site/test-server.ts',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    baseURL: process.env.PLANLAB_TEST_URL,
    viewport: { width: 1366, height: 768 },
    launchOptions: launchOptions(),
    // A service worker would hide requests from `page.route`. The offline tests allow it.
    serviceWorkers: 'block',
    screenshot: 'only-on-failure',
  },
});
