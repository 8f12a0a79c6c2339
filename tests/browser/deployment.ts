// A copy of the site on a server of its own, which a test can update, disturb and shut down.
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import sirv from 'sirv';
import { addServiceWorker } from '../../scripts/site/offline.ts';
import { DIST } from '../../scripts/site/paths.ts';
import { test as base } from './playground.ts';

const BASE = '/course/lab/';

/** Says whether it has dealt with the request. One that it does not end hangs. */
type Fault = (url: string, response: ServerResponse) => boolean;

export class Deployment {
  readonly requests: string[] = [];
  fault: Fault | undefined;
  url = '';
  private readonly root: string;
  private readonly server = createServer();

  constructor(root: string) {
    this.root = root;
    cpSync(DIST, this.path('.'), { recursive: true });
    const serve = sirv(root, { dev: true });
    this.server.on('request', (request, response) => {
      this.requests.push(request.url);
      // The browser's own cache must not stand in for the service worker.
      response.setHeader('Cache-Control', 'no-store');
      if (!this.fault?.(request.url, response)) serve(request, response);
    });
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${BASE}`;
  }

  shutDown(): void {
    this.server.close().closeAllConnections();
  }

  path(file: string): string {
    return path.join(this.root, BASE, file);
  }

  write(file: string, contents: string): void {
    mkdirSync(path.dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), contents);
  }

  remove(file: string): void {
    rmSync(this.path(file));
  }

  /** Makes a version of what is in the folder now. */
  publish(): string {
    return addServiceWorker(this.path('.'));
  }

  /** Publishes a version in which the scripts and the formats module have new names, and the old ones are gone. */
  publishUpdate(): string {
    const assets = readdirSync(this.path('assets'));
    const renamed = assets.filter((name) => /\.js$|^planlab_formats/.test(name));
    const newName = (name: string) => name.replace('-', '-next-');
    for (const file of ['index.html', ...assets.map((name) => `assets/${name}`)]) {
      if (!/\.(html|js)$/.test(file)) continue;
      const text = readFileSync(this.path(file), 'utf8');
      this.write(
        file,
        renamed.reduce((text, name) => text.replaceAll(name, newName(name)), text),
      );
    }
    for (const name of renamed) renameSync(this.path(`assets/${name}`), this.path(`assets/${newName(name)}`));
    return this.publish();
  }
}

/** A page of Playwright's or of Puppeteer's. */
interface Page {
  evaluate<Value>(script: () => Value): Promise<Awaited<Value>>;
}

export function versionOf(page: Page): Promise<string | null> {
  return page.evaluate(() => document.querySelector('meta[name=planlab-version]').getAttribute('content'));
}

/** The versions that the origin has caches for, oldest first. */
export async function keptVersions(page: Page): Promise<string[]> {
  const names = await page.evaluate(() => caches.keys());
  return names.flatMap((name) => / version (\w+)$/.exec(name)?.[1] ?? []);
}

/** Has the page look for an update, as it does when the user comes back to its tab. */
export async function comeBack(page: Page): Promise<void> {
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
}

export const test = base.extend<{ site: Deployment }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  site: async ({}, use, testInfo) => {
    const root = testInfo.outputPath('host');
    const site = new Deployment(root);
    await site.start();
    await use(site);
    site.shutDown();
    rmSync(root, { recursive: true });
  },
});
