// The site's download sizes. DuckDB-Wasm 1.32 alone is 7.9 MB.
import { expect, test } from '@playwright/test';
import { DIST } from '../../scripts/site/paths.ts';
import { gzipBytes, siteCode, visit } from './startup.ts';

test('at most 3.9 MB gzip loads before the first result', async ({ browser }) => {
  const { fetched } = await visit(browser, { '/': DIST }, '/');
  expect(
    fetched.filter((file) => file.endsWith('.wasm')),
    'the page and the engine, once each',
  ).toHaveLength(2);
  expect(gzipBytes(fetched)).toBeLessThanOrEqual(3_900_000);
});

test('all of the code is under 7.9 MB gzip', () => {
  expect(gzipBytes(siteCode())).toBeLessThan(7_900_000);
});
