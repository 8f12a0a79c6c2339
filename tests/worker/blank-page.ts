// Writes blank pages that drive an engine directly.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { build, type Plugin } from 'esbuild';
import { DIST } from '../../scripts/site/paths.ts';

/** Where the host of a harness page must serve dist/. */
export const SITE_PATH = '/site/';

/** Points the worker's client at the very files that the site ships. */
const builtWorker: Plugin = {
  name: 'built-worker',
  setup(builder) {
    const filter = /^planlab-worker\/(wasm|script)$/;
    builder.onResolve({ filter }, ({ path }) => ({ path, namespace: 'built' }));
    builder.onLoad({ filter, namespace: 'built' }, (module) => {
      const prefix = module.path.endsWith('wasm') ? 'planlab_worker_bg-' : 'worker-';
      const file = readdirSync(path.join(DIST, 'assets')).find((name) => name.startsWith(prefix));
      if (!file) throw new Error(`dist/assets has no ${prefix}*`);
      return { contents: `export default '${SITE_PATH}assets/${file}';` };
    });
  },
};

/** Writes a page into `folder` that has a file input and runs the script `entry`. */
export async function writeBlankPage(entry: string, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  await build({
    entryPoints: [entry],
    outfile: path.join(folder, 'page.js'),
    plugins: [builtWorker],
    bundle: true,
    minify: true,
    format: 'esm',
  });
  const body = '<input type="file" multiple><script type="module" src="page.js"></script>';
  writeFileSync(path.join(folder, 'index.html'), `<!doctype html><link rel="icon" href="data:,">${body}`);
}

/** Runs `script` in each worker of the page, before the worker's own. */
export async function runBeforeWorker(page: Page, script: string): Promise<void> {
  await page.route('**/worker-*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `{${script}}${await response.text()}` });
  });
}
