// The module with the readers and writers, which the worker loads on first use.
import { writeFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { runBeforeWorker } from './blank-page.ts';
import { addFile, openHarnessPage, query, start } from './driver.ts';

const MODULE = '**/planlab_formats_bg-*.wasm';
const TOTAL = 'SELECT sum(mm) FROM rain';

const scratch = openHarnessPage();

function rain() {
  writeFileSync(scratch('rain.csv'), 'day,mm\nMon,5\nTue,7\n');
  return scratch('rain.csv');
}

test('it is downloaded once, and only when a file needs it', async ({ page }) => {
  let downloads = 0;
  await page.route(MODULE, (route) => {
    downloads += 1;
    return route.continue();
  });
  const engine = await start(page);
  await query(engine, 'SELECT 1');
  expect(downloads).toBe(0);
  await addFile(page, engine, rain());
  await addFile(page, engine, rain());
  expect([await query(engine, TOTAL), downloads]).toEqual([[['12']], 1]);
});

test('a failed download fails that import, and the next tries again', async ({ page }) => {
  await page.route(MODULE, (route) => route.fulfill({ status: 503 }), { times: 1 });
  const engine = await start(page);
  await expect(addFile(page, engine, rain())).rejects.toThrow(/data: .*could not be downloaded .*503/);
  await addFile(page, engine, rain());
  expect(await query(engine, TOTAL)).toEqual([['12']]);
});

test('an import that waits for the download can be canceled', async ({ page }) => {
  await page.route(MODULE, () => {});
  const engine = await start(page);
  const asked = page.waitForRequest(MODULE);
  const refused = expect(addFile(page, engine, rain())).rejects.toThrow('canceled:');
  await asked;
  await engine.evaluate((engine) => engine.call({ Cancel: { call: engine.lastCall } }));
  await refused;
  expect(await query(engine, 'SELECT 1')).toEqual([['1']]);
});

test('a trap in a reader refuses that file, and harms nothing else', async ({ page }) => {
  // Only the module's first instance comes from this function.
  await runBeforeWorker(
    page,
    `const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...given) => {
      const instance = await instantiate(...given);
      if (!instance.exports.job_obey) return instance;
      const job_obey = () => { throw new WebAssembly.RuntimeError('memory access out of bounds'); };
      return Object.defineProperty(instance, 'exports', { value: { ...instance.exports, job_obey } });
    };`,
  );
  const engine = await start(page);
  await engine.evaluate((engine) => engine.call({ Submit: { sql: 'CREATE TABLE kept AS SELECT 1 AS n' } }));
  await expect(addFile(page, engine, rain())).rejects.toThrow(/data: cannot read rain.csv: .*out of bounds/);
  await addFile(page, engine, rain());
  expect(await query(engine, `SELECT n + (${TOTAL}) FROM kept`)).toEqual([['13']]);
});
