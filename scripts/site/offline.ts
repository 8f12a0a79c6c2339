// Gives a finished site its version and its service worker.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { type Manifest, PAGE, SERVICE_WORKER, VERSION_TAG } from '../../web/offline/contract.ts';
import { ROOT } from './paths.ts';

const VERSION_LENGTH = 16;
const EARLIER_TAG = new RegExp(`  <meta name="${VERSION_TAG}"[^>]*>\n  `);

function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Many hosts do not serve hidden files, and one file that cannot be had would fail the whole version. */
function servedFiles(site: string): string[] {
  return readdirSync(site, { recursive: true, encoding: 'utf8' })
    .filter((file) => statSync(path.join(site, file)).isFile())
    .map((file) => file.replaceAll(path.sep, '/'))
    .filter((file) => file !== SERVICE_WORKER && !/(^|\/)\./.test(file))
    .sort();
}

function serviceWorker(manifest: Manifest): string {
  const { outputFiles } = buildSync({
    absWorkingDir: ROOT,
    entryPoints: ['web/offline/service-worker.ts'],
    define: { MANIFEST: JSON.stringify(manifest) },
    target: 'es2020',
    // Firefox had module workers long before it had module service workers.
    format: 'iife',
    bundle: true,
    minify: true,
    write: false,
  });
  return outputFiles.map(({ text }) => text).join('');
}

/** Nothing in `site` may change afterwards, unless this is called again. Gives the version. */
export function addServiceWorker(site: string): string {
  const pageFile = path.join(site, PAGE);
  const page = readFileSync(pageFile, 'utf8').replace(EARLIER_TAG, '');
  if (!page.includes('</head>')) throw new Error(`${PAGE} lacks </head>`);
  const contentOf = (file: string): string | Buffer =>
    file === PAGE ? page : readFileSync(path.join(site, file));
  const digests = Object.fromEntries(servedFiles(site).map((file) => [file, sha256(contentOf(file))]));
  // The worker's own code counts too, so that no two workers share a cache.
  const version = sha256(serviceWorker({ version: '', digests })).slice(0, VERSION_LENGTH);
  const tag = `<meta name="${VERSION_TAG}" content="${version}" />`;
  writeFileSync(pageFile, page.replace('</head>', `  ${tag}\n  </head>`));
  writeFileSync(path.join(site, SERVICE_WORKER), serviceWorker({ version, digests }));
  return version;
}
