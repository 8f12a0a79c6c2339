// The two engines behind one interface, each in a page of its own.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Browser, Page } from '@playwright/test';
import type { Row, Table } from '../worker/harness.ts';
import type { Expected } from './compare.ts';
import { engineBytes, exposeMemory } from '../worker/webassembly.ts';

/** Times are in milliseconds, and are taken inside the page. */
export interface Engine<Answer> {
  /** Runs a statement that has no result. */
  execute(sql: string): Promise<void>;
  answer(sql: string): Promise<Answer>;
  timeQuery(sql: string): Promise<number>;
  /** `timeQuery` and `answer` of one run. */
  timeAnswer(sql: string): Promise<{ ms: number; answer: Answer }>;
  timePlan(sql: string): Promise<number>;
  /** The size of its WebAssembly memory. */
  memoryBytes(): Promise<number>;
  close(): Promise<void>;
}

export interface Planlab extends Engine<Row[]> {
  /** Any request of the worker's protocol. */
  call<Reply>(request: unknown): Promise<Reply>;
  /** Like `timeQuery`, without the planning. */
  timeRun(sql: string): Promise<number>;
  /** Like `answer`, with the columns' types. */
  table(sql: string): Promise<Table>;
}

export interface Peer extends Engine<Expected[][]> {
  version: string;
  /** The memory that it counts as held by its tables. */
  tableBytes(): Promise<number>;
}

export function filesIn(folder: string, extension: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith(extension));
  return names.sort().map((name) => path.join(folder, name));
}

async function openWithFiles(browser: Browser, url: string, files: string[]): Promise<Page> {
  const page = await browser.newPage({ serviceWorkers: 'block' });
  await exposeMemory(page);
  await page.goto(url);
  await page.locator('input').setInputFiles(files);
  return page;
}

export async function startPlanlab(browser: Browser, url: string, data?: string): Promise<Planlab> {
  const page = await openWithFiles(browser, url, data ? filesIn(data, '.parquet') : []);
  const engine = await page.evaluateHandle(() => new window.Harness());
  await engine.evaluate((engine) => engine.addChosenFiles());
  // The peer has one thread. A suite that wants more says so.
  await engine.evaluate((engine) => engine.call({ Submit: { sql: 'SET exec.workers = 1' } }));
  const time = (method: 'query' | 'trace', sql: string) =>
    engine.evaluate(
      async (engine, { method, sql }) => {
        const start = performance.now();
        await engine[method](sql);
        return performance.now() - start;
      },
      { method, sql },
    );
  const call = <Reply>(request: unknown) =>
    engine.evaluate((engine, request) => engine.call<Reply>(request), request);
  return {
    call,
    close: () => page.close(),
    execute: (sql) => call({ Submit: { sql } }),
    answer: (sql) => engine.evaluate((engine, sql) => engine.query(sql), sql),
    table: (sql) => engine.evaluate(async (engine, sql) => engine.table(await engine.trace(sql)), sql),
    memoryBytes: () => engineBytes(page),
    timeQuery: (sql) => time('query', sql),
    timeAnswer: (sql) =>
      engine.evaluate(async (engine, sql) => {
        const start = performance.now();
        const answer = await engine.query(sql);
        return { ms: performance.now() - start, answer };
      }, sql),
    timePlan: (sql) => time('trace', sql),
    timeRun: (sql) =>
      engine.evaluate(async (engine, sql) => {
        const trace = await engine.trace(sql);
        const start = performance.now();
        await engine.run(trace);
        return performance.now() - start;
      }, sql),
  };
}

/** With its own tables, loaded from the Arrow streams in `data`. */
export async function startPeer(browser: Browser, url: string, data?: string): Promise<Peer> {
  const files = data ? filesIn(path.join(data, 'arrow'), '.arrows') : [];
  return peerIn(await openWithFiles(browser, url, files), 'addChosenFiles');
}

/** With views that read the Parquet files of `data` in place. */
export async function startParquetPeer(
  browser: Browser,
  url: string,
  data: string,
  load: 'attachChosenFiles' | 'preloadChosenFiles',
): Promise<Engine<Expected[][]>> {
  return peerIn(await openWithFiles(browser, url, filesIn(data, '.parquet')), load);
}

async function peerIn(page: Page, load: `${'add' | 'attach' | 'preload'}ChosenFiles`): Promise<Peer> {
  const peer = await page.evaluateHandle(() => window.peer);
  await peer.evaluate((peer, load) => peer[load](), load);
  const timeQuery = (sql: string) =>
    peer.evaluate(async (peer, sql) => {
      const start = performance.now();
      await peer.query(sql);
      return performance.now() - start;
    }, sql);
  return {
    version: await peer.evaluate((peer) => peer.version()),
    execute: async (sql) => void (await timeQuery(sql)),
    answer: (sql) => peer.evaluate((peer, sql) => peer.answer(sql), sql),
    timeQuery,
    timeAnswer: (sql) =>
      peer.evaluate(async (peer, sql) => {
        const start = performance.now();
        const table = await peer.query(sql);
        return { ms: performance.now() - start, answer: peer.rowsOf(table) };
      }, sql),
    timePlan: (sql) => timeQuery(`EXPLAIN ${sql}`),
    memoryBytes: () => engineBytes(page),
    tableBytes: () =>
      peer.evaluate(async (peer) => {
        const table = await peer.query('SELECT sum(memory_usage_bytes)::DOUBLE FROM duckdb_memory()');
        return table.getChildAt(0)?.get(0) as number;
      }),
    close: () => page.close(),
  };
}

/** An engine with one CSV file at hand. Each import replaces the table of the one before. */
export interface Importer<Answer> {
  timeImport(): Promise<number>;
  answer(sql: string): Promise<Answer>;
  close(): Promise<void>;
}

export async function openPlanlabImporter(
  browser: Browser,
  url: string,
  csv: string,
): Promise<Importer<Row[]>> {
  const page = await openWithFiles(browser, url, [csv]);
  const engine = await page.evaluateHandle(() => new window.Harness());
  await engine.evaluate((engine) => engine.query('SELECT 42'));
  return {
    timeImport: () =>
      engine.evaluate(async (engine) => {
        await engine.call({ Submit: { sql: 'DROP TABLE IF EXISTS lineitem' } });
        const start = performance.now();
        await engine.addChosenFiles();
        return performance.now() - start;
      }),
    answer: (sql) => engine.evaluate((engine, sql) => engine.query(sql), sql),
    close: () => page.close(),
  };
}

export async function openPeerImporter(
  browser: Browser,
  url: string,
  csv: string,
): Promise<Importer<Expected[][]>> {
  const page = await openWithFiles(browser, url, [csv]);
  const peer = await page.evaluateHandle(() => window.peer);
  await peer.evaluate((peer) => peer.registerChosenFiles());
  return {
    timeImport: () =>
      peer.evaluate(async (peer) => {
        await peer.query('DROP TABLE IF EXISTS lineitem');
        const start = performance.now();
        await peer.query("CREATE TABLE lineitem AS SELECT * FROM read_csv('lineitem.csv')");
        return performance.now() - start;
      }),
    answer: (sql) => peer.evaluate((peer, sql) => peer.answer(sql), sql),
    close: () => page.close(),
  };
}
