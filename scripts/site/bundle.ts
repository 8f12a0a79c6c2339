// Bundles the scripts, styles and WebAssembly bindings into dist/.
//
// Every asset is named by a hash of its content and of all that it refers to, so a page can never meet a
// worker from another build. Every URL is relative, so the site works from any sub-path.
import { cpSync, existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { thirdPartyNotices } from './notices.ts';
import { addServiceWorker } from './offline.ts';
import { DIST, ROOT } from './paths.ts';
import { splitEngine, splitLoader } from './split.ts';

const MARKER = '<!-- assets -->';
const FIRST_SCRIPT = 'web/ui/js/main.ts';
const PAGE_SCRIPT = 'web/ui/js/page.ts';
const COPIED = ['.wasm', '.woff2', '.woff', '.svg', '.png'];

interface Bundle {
  /** The entry's file name in assets/. */
  name: string;
  metafile: Metafile;
}

/** Makes the default export of `planlab-CRATE/wasm`, `planlab-worker/later-wasm` and `planlab-worker/script` that file's URL. */
function assetUrls(workerScript?: string): Plugin {
  const declarePath = (module: string): string => {
    if (module === 'planlab-worker/script') return `const path = ${JSON.stringify(workerScript)};`;
    if (module === 'planlab-worker/later-wasm')
      return `import path from './target/bindings/worker/split_engine.wasm';`;
    const crate = module.slice('planlab-'.length, -'/wasm'.length);
    return `import path from './target/bindings/${crate}/planlab_${crate}_bg.wasm';`;
  };
  return {
    name: 'asset-urls',
    setup(builder) {
      const filter = /^planlab-(\w+\/wasm|worker\/(script|later-wasm))$/;
      builder.onResolve({ filter }, ({ path }) => ({ path, namespace: 'url' }));
      builder.onLoad({ filter, namespace: 'url' }, ({ path }) => ({
        contents: `${declarePath(path)} export default new URL(path, import.meta.url).href;`,
        resolveDir: ROOT,
      }));
    },
  };
}

async function bundle(entry: string, site: string, workerScript?: string): Promise<Bundle> {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outdir: path.join(site, 'assets'),
    entryNames: '[name]-[hash]',
    assetNames: '[name]-[hash]',
    loader: Object.fromEntries(COPIED.map((extension) => [extension, 'file'])),
    plugins: [assetUrls(workerScript), splitEngine, splitLoader],
    tsconfig: 'tsconfig.json',
    // The first releases with WebAssembly SIMD and module workers.
    target: ['chrome91', 'firefox114', 'safari16.4'],
    format: 'esm',
    // CodeMirror would spend 30 ms of each start making one, for commands that the editor does not have.
    define: { 'Intl.Segmenter': 'undefined' },
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    logLevel: 'warning',
    // wasm-bindgen lists a module once for each function that it imports without glue.
    logOverride: { 'duplicate-object-key': 'silent' },
  });
  const output = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === entry);
  if (!output) throw new Error(`esbuild wrote nothing for ${entry}`);
  return { name: path.basename(output[0]), metafile };
}

/** What the first script goes on to load at once. A worker cannot use a preload, so the engine has none. */
function preloads(page: Bundle): string[] {
  const outputs = Object.entries(page.metafile.outputs);
  const files = outputs.map(([file]) => path.basename(file));
  const needed = outputs
    .filter(([, { entryPoint }]) => entryPoint === FIRST_SCRIPT || entryPoint === PAGE_SCRIPT)
    .flatMap(([file, { imports }]) => [
      file,
      ...imports.filter(({ kind }) => kind === 'import-statement').map((chunk) => chunk.path),
    ]);
  const scripts = [...new Set(needed)]
    .map((file) => path.basename(file))
    .filter((file) => file !== page.name);
  const modules = files.filter((file) => file.startsWith('planlab_ui_bg-'));
  return [
    ...scripts.map((file) => `<link rel="modulepreload" href="assets/${file}" />`),
    ...modules.map((file) => `<link rel="preload" href="assets/${file}" as="fetch" crossorigin />`),
  ];
}

function indexPage(styles: Bundle, page: Bundle): string {
  const template = readFileSync(path.join(ROOT, 'index.html'), 'utf8');
  if (!template.includes(MARKER)) throw new Error(`index.html lacks the marker ${MARKER}`);
  const tags = [
    `<link rel="stylesheet" href="assets/${styles.name}" />`,
    `<script type="module" src="assets/${page.name}"></script>`,
    ...preloads(page),
  ];
  return template.replace(MARKER, tags.join('\n    '));
}

/** They keep their names, so that a lesson's address lasts. The index lists them in the order of those. */
function copyLessons(site: string): void {
  const folder = path.join(site, 'lessons');
  cpSync(path.join(ROOT, 'static/lessons'), folder, { recursive: true });
  const names = readdirSync(folder).flatMap((file) =>
    file.endsWith('.md') ? [path.basename(file, '.md')] : [],
  );
  writeFileSync(path.join(folder, 'index.txt'), `${names.sort().join('\n')}\n`);
}

async function writeSite(site: string): Promise<void> {
  const publicFiles = path.join(ROOT, 'static/public');
  if (existsSync(publicFiles)) cpSync(publicFiles, site, { recursive: true });
  copyLessons(site);
  const worker = await bundle('web/worker/js/worker.ts', site);
  const page = await bundle(FIRST_SCRIPT, site, worker.name);
  const styles = await bundle('static/styles/main.css', site);
  writeFileSync(path.join(site, 'index.html'), indexPage(styles, page));
  const sources = [worker, page, styles].flatMap(({ metafile }) => Object.keys(metafile.inputs));
  writeFileSync(path.join(site, 'third-party-notices.txt'), thirdPartyNotices(sources));
}

// The old site stays in place until the new one is whole.
const scratch = mkdtempSync(path.join(ROOT, 'target/site-'));
try {
  const site = path.join(scratch, 'new');
  mkdirSync(site);
  await writeSite(site);
  addServiceWorker(site);
  if (existsSync(DIST)) renameSync(DIST, path.join(scratch, 'old'));
  renameSync(site, DIST);
} catch (error) {
  console.error(`planlab: dist/ is unchanged. ${String(error)}`);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true });
}
