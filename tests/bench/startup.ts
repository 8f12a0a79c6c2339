// A first visit: how long it takes to show a result, and how much it downloads.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Browser } from '@playwright/test';
import { DIST } from '../../scripts/site/paths.ts';
import { host } from '../../scripts/site/server.ts';

const PATIENCE_MS = 120_000;

export interface Visit {
  ms: number;
  /** The file behind each request that came before the first result. */
  fetched: string[];
}

/** Runs in the page. */
function firstResultTime(patienceMs: number): Promise<number> {
  return new Promise((resolve, reject) => {
    new PerformanceObserver((entries) => {
      const [mark] = entries.getEntriesByName('first-result');
      if (mark) resolve(mark.startTime);
    }).observe({ type: 'mark', buffered: true });
    setTimeout(() => reject(new Error('the page showed no first result')), patienceMs);
  });
}

/** Opens `page`, one of the URL paths in `folders`, with nothing cached. */
export async function visit(browser: Browser, folders: Record<string, string>, page: string): Promise<Visit> {
  const urls: string[] = [];
  const server = await host(folders, { onRequest: (url) => urls.push(url) });
  const context = await browser.newContext({
    viewport: { width: 1366, height: 768 },
    serviceWorkers: 'block',
  });
  try {
    const tab = await context.newPage();
    await tab.goto(server.origin + page, { waitUntil: 'commit' });
    const ms = await tab.evaluate(firstResultTime, PATIENCE_MS);
    return { ms, fetched: urls.flatMap((url) => fileBehind(url, folders) ?? []) };
  } finally {
    await context.close();
    server.close();
  }
}

function fileBehind(url: string, folders: Record<string, string>): string | undefined {
  return Object.entries(folders)
    .filter(([base]) => url.startsWith(base))
    .map(([base, folder]) => path.join(folder, url.slice(base.length) || 'index.html'))
    .find((file) => existsSync(file));
}

export function gzipBytes(files: string[]): number {
  return files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
}

/** All of the site's code, whenever it loads. */
export function siteCode(site = DIST): string[] {
  return readdirSync(site, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(wasm|js|css|html)$/.test(file))
    .map((file) => path.join(site, file));
}
