// The two engines behind one interface, each in a page of its own.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Browser, Page } from '@playwright/test';
import type { Row } from '../worker/harness.ts';
import type { Expected } from './compare.ts';

/** Times are in milliseconds, and are taken inside the page. */
export interface Engine<Answer> {
  /** Runs a statement that has no result. */
  execute(sql: string): Promise<void>;
  answer(sql: string): Promise<Answer>;
  timeQuery(sql: string): Promise<number>;
  timePlan(sql: string): Promise<number>;
}

export interface Planlab extends Engine<Row[]> {
  /** Any request of the worker's protocol. */
  call<Reply>(request: unknown): Promise<Reply>;
  /** Like `timeQuery`, without the planning. */
  timeRun(sql: string): Promise<number>;
  close(): Promise<void>;
}

export function filesIn(folder: string, extension: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith(extension));
  return names.sort().map((name) => path.join(folder, name));
}

async function openWithFiles(browser: Browser, url: string, files: string[]): Promise<Page> {
  const page = await browser.newPage({ serviceWorkers: 'block' });
  await page.goto(url);
  await page.locator('input').setInputFiles(files);
  return page;
}

export async function startPlanlab(browser: Browser, url: string, data?: string): Promise<Planlab> {
  const page = await openWithFiles(browser, url, data ? filesIn(data, '.parquet') : []);
  const engine = await page.evaluateHandle(() => new window.Harness());
  await engine.evaluate((engine) => engine.addChosenFiles());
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
    timeQuery: (sql) => time('query', sql),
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

export async function startPeer(
  browser: Browser,
  url: string,
  data?: string,
): Promise<Engine<Expected[][]> & { version: string }> {
  const page = await openWithFiles(browser, url, data ? filesIn(path.join(data, 'arrow'), '.arrows') : []);
  const peer = await page.evaluateHandle(() => window.peer);
  await peer.evaluate((peer) => peer.addChosenFiles());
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
    timePlan: (sql) => timeQuery(`EXPLAIN ${sql}`),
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
