// A Parquet file beyond 4 GB, aggregated in Chromium: `large.ts FILE`, as scripts/bench calls it.
import { execFile } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';
import type { Browser } from '@playwright/test';
import { engineBytes, exposeMemory } from '../worker/webassembly.ts';
import { megabytes, round, runBench } from './stage.ts';

const MEMORY_LIMIT = '256MB';
/** Reads every column, and so every byte of the file. */
const QUERY = `
  SELECT sensor, count(*), sum(counter), max(stamp), sum(CASE WHEN level > 0.5 THEN 1 ELSE 0 END)
  FROM readings GROUP BY sensor ORDER BY sensor`;
const SAMPLE_EVERY_MS = 200;

const [file = ''] = process.argv.slice(2);

/** Samples the resident size of the largest renderer, which holds the page and its worker, until `work` ends. */
async function peakResidentBytes(browser: Browser, work: Promise<unknown>): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  const renderers = processInfo.filter(({ type }) => type === 'renderer').map(({ id }) => id);
  const ended = work.then(() => true);
  let peak = 0;
  do {
    const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', renderers.join(',')]);
    peak = Math.max(peak, ...stdout.split('\n').map((kibibytes) => Number(kibibytes) * 1024));
  } while (!(await Promise.race([ended, sleep(SAMPLE_EVERY_MS, false)])));
  return peak;
}

async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}

await runBench(
  `A large Parquet file under exec.memory_limit = '${MEMORY_LIMIT}'`,
  async (browser, origin) => {
    const page = await browser.newPage({ serviceWorkers: 'block' });
    await exposeMemory(page);
    await page.goto(`${origin}/harness/`);
    await page.locator('input').setInputFiles(file);
    const engine = await page.evaluateHandle(() => new window.Harness());
    const setLimit = `SET exec.memory_limit = '${MEMORY_LIMIT}'`;
    await engine.evaluate((engine, sql) => engine.call({ Submit: { sql } }), setLimit);
    const idleBytes = await peakResidentBytes(browser, Promise.resolve());

    const [, openMs] = await timed(() => engine.evaluate((engine) => engine.addChosenFiles()));
    const running = timed(() => engine.evaluate((engine, sql) => engine.query(sql), QUERY));
    const residentBytes = await peakResidentBytes(browser, running);
    const [rows, queryMs] = await running;
    if (!isDeepStrictEqual(rows, JSON.parse(readFileSync(`${file}.json`, 'utf8')))) {
      throw new Error(`the answer is not the generator's: ${JSON.stringify(rows)}`);
    }

    const [fileBytes, wasmBytes] = [statSync(file).size, await engineBytes(page)];
    const rowCount = rows.reduce((sum, row) => sum + Number(row[1]), 0);
    console.log(`${megabytes(fileBytes)} with ${rowCount} rows opened in ${openMs.toFixed(0)} ms.`);
    console.log(`All of it was aggregated in ${(queryMs / 1000).toFixed(1)} s, and the answer is right.`);
    console.log(
      `Peak: ${megabytes(wasmBytes)} of WebAssembly memory; ${megabytes(residentBytes)} resident in the tab.`,
    );
    return {
      file_bytes: fileBytes,
      rows: rowCount,
      open_ms: round(openMs),
      query_ms: round(queryMs),
      peak_wasm_bytes: wasmBytes,
      peak_resident_bytes: residentBytes,
      idle_resident_bytes: idleBytes,
    };
  },
);
