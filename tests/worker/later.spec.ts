// The engine's later module, which has the Parquet reader.
import path from 'node:path';
import { expect, type Route, test } from '@playwright/test';
import { addFile, openHarnessPage, query, start } from './driver.ts';

const MODULE = '**/split_engine-*.wasm';
const NATION = path.join(process.env.PLANLAB_TPCH ?? '', 'nation.parquet');
const LAST_NAME = 'SELECT max(n_name) FROM nation';

openHarnessPage();

test('a call that needs it waits for it, and short calls are answered meanwhile', async ({ page }) => {
  const held: Route[] = [];
  await page.route(MODULE, (route) => void held.push(route));
  const engine = await start(page);
  expect([await query(engine, 'SELECT 1'), held.length]).toEqual([[['1']], 0]);
  const added = addFile(page, engine, NATION);
  await expect.poll(() => held.length).toBe(1);
  await engine.evaluate((engine) => engine.call('Describe'));
  await held[0]?.continue();
  await added;
  expect([await query(engine, LAST_NAME), held.length]).toEqual([[['VIETNAM']], 1]);
});

test('a failed download fails that call, and the next tries again', async ({ page }) => {
  await page.route(MODULE, (route) => route.fulfill({ status: 503 }), { times: 1 });
  const engine = await start(page);
  const traceAside = () =>
    engine.evaluate((engine) => engine.call({ TraceAside: { sql: 'SELECT 1', settings: null } }));
  await expect(traceAside()).rejects.toThrow(/data: .*could not be downloaded .*503/);
  expect(await traceAside()).toHaveProperty('Traced');
});

test('a call that waits for it can be canceled', async ({ page }) => {
  await page.route(MODULE, () => {});
  const engine = await start(page);
  const asked = page.waitForRequest(MODULE);
  const refused = expect(addFile(page, engine, NATION)).rejects.toThrow('canceled:');
  await asked;
  await engine.evaluate((engine) => engine.call({ Cancel: { call: engine.lastCall } }));
  await refused;
  expect(await query(engine, 'SELECT 1')).toEqual([['1']]);
});

test('a second worker does not download it again', async ({ page }) => {
  await addFile(page, await start(page), NATION);
  await page.route(MODULE, (route) => route.fulfill({ status: 404 }));
  const second = await start(page);
  await addFile(page, second, NATION);
  expect(await query(second, LAST_NAME)).toEqual([['VIETNAM']]);
});

test('the page has it downloaded after its first result, with no call that needs it', async ({ page }) => {
  const asked = page.waitForRequest(MODULE);
  await page.goto('./');
  await asked;
  expect(await page.evaluate(() => performance.getEntriesByName('first-result').length)).toBe(1);
});
