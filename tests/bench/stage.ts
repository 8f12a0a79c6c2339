// What every benchmark needs: the blank pages, one Chromium, and a way to print figures.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { type Browser, chromium } from '@playwright/test';
import { launchOptions } from '../../scripts/site/chromium.ts';
import { DIST, ROOT } from '../../scripts/site/paths.ts';
import { host } from '../../scripts/site/server.ts';
import { SITE_PATH, writeBlankPage } from '../worker/blank-page.ts';
import { type Pair, ratio } from './timing.ts';

const PEER_PACKAGE = path.join(import.meta.dirname, 'node_modules/@duckdb/duckdb-wasm');
const PARQUET_PEER_PACKAGE = path.join(import.meta.dirname, 'node_modules/duckdb-wasm-parquet');

const nameOf = (folder: string): string =>
  `DuckDB-Wasm ${JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8')).version}`;
export const PEER = nameOf(PEER_PACKAGE);
export const PARQUET_PEER = nameOf(PARQUET_PEER_PACKAGE);

/** PLANLAB_DIST names a copy of another build, to compare with. */
const SITE = path.resolve(process.env.PLANLAB_DIST || DIST);
/** Each run has its own, since two may overlap and be of different builds. */
const PAGES = mkdtempSync(path.join(tmpdir(), 'planlab-bench-'));
process.on('exit', () => rmSync(PAGES, { recursive: true }));

export const FOLDERS = {
  [SITE_PATH]: SITE,
  '/harness/': path.join(PAGES, 'harness'),
  '/peer/': path.join(PAGES, 'peer'),
  '/duckdb/': path.join(PEER_PACKAGE, 'dist'),
  '/parquet-peer/': path.join(PAGES, 'parquet-peer'),
  '/parquet-duckdb/': path.join(PARQUET_PEER_PACKAGE, 'dist'),
};

export const round = (value: number): number => Number(value.toFixed(3));
export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(2)} MB`;

export function printRow(label: string, cells: string[]): void {
  console.log(label.padEnd(9) + cells.map((cell) => cell.padStart(11)).join(''));
}

export function printPairs(label: string, ...pairs: Pair[]): void {
  printRow(
    label,
    pairs.flatMap((pair) => [pair.ours.toFixed(1), pair.theirs.toFixed(1), ratio(pair).toFixed(2)]),
  );
}

async function writePages(): Promise<void> {
  await writeBlankPage(path.join(ROOT, 'tests/worker/harness.ts'), FOLDERS['/harness/']);
  await writeBlankPage(path.join(import.meta.dirname, 'peer.ts'), FOLDERS['/peer/']);
  await writeBlankPage(path.join(import.meta.dirname, 'parquet-peer.ts'), FOLDERS['/parquet-peer/']);
  // The harness names the worker's files as in dist/, and those of another build have other hashes.
  const script = path.join(FOLDERS['/harness/'], 'page.js');
  const assets = readdirSync(path.join(SITE, 'assets'));
  const inSite = (name: string, prefix: string) => assets.find((asset) => asset.startsWith(prefix)) ?? name;
  writeFileSync(script, readFileSync(script, 'utf8').replace(/(?<=assets\/)(\w+-)[\w.-]+/g, inSite));
}

/** Prints the summary that `bench` gives as one line of JSON, or else its error. */
export async function runBench(
  title: string,
  bench: (browser: Browser, origin: string) => Promise<object>,
): Promise<void> {
  await writePages();
  const browser = await chromium.launch(launchOptions());
  const server = await host(FOLDERS);
  try {
    console.log(`${title}\nChromium ${browser.version()} on ${cpus().length} x ${cpus()[0]?.model}\n`);
    console.log(JSON.stringify({ ...(await bench(browser, server.origin)), chromium: browser.version() }));
  } catch (error) {
    console.error(`bench: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  } finally {
    server.close();
    await browser.close();
  }
}
