// Lets esbuild bundle what wasm-split makes of the page and of the engine.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';
import { withGrowableTable, withoutCustomSections } from './sections.ts';

const MODULE_URL = /new URL\("(\.\/\w+\.wasm)", import\.meta\.url\)/g;
const STREAMING = 'WebAssembly.instantiateStreaming(src, imports)';
/** Streaming insists on the right type, which not every static host sends. */
const BUFFERED = 'WebAssembly.instantiate(await (await src).arrayBuffer(), imports)';

/** Makes each module that the loader fetches an asset, with a hash in its name. */
export const splitLoader: Plugin = {
  name: 'split-loader',
  setup(builder) {
    // wasm-bindgen strips the main module, but never sees this one, whose names are a quarter of its download.
    builder.onLoad({ filter: /split_\w+\.wasm$/ }, ({ path }) => ({
      contents: withoutCustomSections(readFileSync(path)),
      loader: 'file',
    }));
    builder.onLoad({ filter: /__wasm_split[^/]*\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const imports: string[] = [];
      const contents = source.replaceAll(STREAMING, BUFFERED).replace(MODULE_URL, (_, file: string) => {
        imports.push(`import module${imports.length} from '${file}';`);
        return `new URL(module${imports.length - 1}, import.meta.url)`;
      });
      if (imports.length === 0 || !source.includes(STREAMING)) throw new Error(`${path} is not as expected`);
      return { contents: [...imports, contents].join('\n') };
    });
  },
};

/** The engine has a loader of its own, and adds generated code to a table whose size wasm-split has fixed. */
export const splitEngine: Plugin = {
  name: 'split-engine',
  setup(builder) {
    builder.onLoad({ filter: /worker[/\\]__wasm_split[^/]*\.js$/ }, () => ({
      contents: "export { __wasm_split_load_engine } from 'planlab-worker/later';",
    }));
    builder.onLoad({ filter: /planlab_worker_bg\.wasm$/ }, ({ path }) => ({
      contents: withGrowableTable(readFileSync(path)),
      loader: 'file',
    }));
  },
};
