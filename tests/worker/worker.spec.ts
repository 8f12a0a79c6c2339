// The built worker and its client, without the page.
import { closeSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@playwright/test';
import { addFile, openHarnessPage, query, start } from './driver.ts';

const WASM = '**/planlab_worker_bg-*.wasm';

const scratch = openHarnessPage();

function nationParquet(): Buffer {
  const folder = process.env.PLANLAB_TPCH;
  if (!folder) throw new Error('PLANLAB_TPCH is not set; run scripts/test browser');
  return readFileSync(path.join(folder, 'nation.parquet'));
}

test('a call sent before the worker is ready is answered', async ({ page }) => {
  expect(await page.evaluate(() => new window.Harness().query('SELECT 6 * 7'))).toEqual([['42']]);
});

test('the engine loads from a host that sends the wrong type', async ({ page }) => {
  await page.route(WASM, async (route) =>
    route.fulfill({ response: await route.fetch(), contentType: 'application/octet-stream' }),
  );
  expect(await query(await start(page), 'SELECT 1')).toEqual([['1']]);
});

for (const [what, pattern] of Object.entries({ WebAssembly: WASM, script: '**/worker-*.js' })) {
  test(`a missing ${what} is a trap, and the next start tries again`, async ({ page }) => {
    await page.route(pattern, (route) => route.fulfill({ status: 404 }), { times: 1 });
    const attempt = () => page.evaluate(() => new window.Harness().query('SELECT 1'));
    await expect(attempt()).rejects.toThrow('trapped: The engine could not be loaded');
    expect(await attempt()).toEqual([['1']]);
  });
}

test('a second worker does not download the engine again', async ({ page }) => {
  expect(await query(await start(page), 'SELECT 1')).toEqual([['1']]);
  await page.route(WASM, (route) => route.fulfill({ status: 404 }));
  expect(await query(await start(page), 'SELECT 2')).toEqual([['2']]);
});

test('a worker that dies says so once', async ({ page }) => {
  const engine = await start(page);
  const calls = engine.evaluate((engine) => Promise.all([engine.call('Nonsense'), engine.call('Nonsense')]));
  await expect(calls).rejects.toThrow(/trapped: .*unknown variant `Nonsense`/);
  expect(await query(await start(page), 'SELECT 1')).toEqual([['1']]);
  expect(await engine.evaluate((engine) => engine.traps)).toHaveLength(1);
});

test('Cancel reaches a running query', async ({ page }) => {
  const engine = await start(page);
  const digits = '(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))';
  const tables = [...'abcdefghijkl'];
  const endless = `SET exec.row_limit = 1000000000000000;
    SELECT sum(${tables.map((name) => `${name}.n`).join(' + ')})
    FROM ${tables.map((name) => `${digits} ${name}(n)`).join(', ')}`;
  const canceled = engine.evaluate(async (engine, sql) => {
    const running = engine.run(await engine.trace(sql));
    const call = engine.lastCall;
    // Its answer shows that the worker has taken the run in.
    await engine.call({ Cancel: { call: 0 } });
    await Promise.all([running, engine.call({ Cancel: { call } })]);
  }, endless);
  await expect(canceled).rejects.toThrow('canceled:');
  expect(await query(engine, 'SELECT 1')).toEqual([['1']]);
});

test('a file that vanishes gives an error, not a trap', async ({ page }) => {
  const file = scratch('gone.parquet');
  writeFileSync(file, nationParquet());
  const engine = await start(page);
  await addFile(page, engine, file);
  rmSync(file);
  await expect(query(engine, 'SELECT max(n_comment) FROM gone')).rejects.toThrow(/data: .*moved or deleted/);
  expect(await query(engine, 'SELECT 1')).toEqual([['1']]);
});

test('a file is read in place, also past 4 GB', async ({ page }) => {
  // A hole between the data and the footer leaves the file valid, and takes no room on disk.
  const parquet = nationParquet();
  const footerAt = parquet.length - 8 - parquet.readUInt32LE(parquet.length - 8);
  const file = scratch('huge.parquet');
  const descriptor = openSync(file, 'w');
  writeSync(descriptor, parquet, 0, footerAt, 0);
  writeSync(descriptor, parquet, footerAt, parquet.length - footerAt, 5 * 2 ** 30);
  closeSync(descriptor);
  const engine = await start(page);
  await addFile(page, engine, file);
  expect(await query(engine, 'SELECT count(*), max(n_name) FROM huge')).toEqual([['25', 'VIETNAM']]);
});
