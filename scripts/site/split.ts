// Lets esbuild bundle the loader that wasm-split writes for the page's later module.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

const MODULE_URL = /new URL\("(\.\/\w+\.wasm)", import\.meta\.url\)/g;
const STREAMING = 'WebAssembly.instantiateStreaming(src, imports)';
/** Streaming insists on the right type, which not every static host sends. */
const BUFFERED = 'WebAssembly.instantiate(await (await src).arrayBuffer(), imports)';

const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;

/** wasm-bindgen strips the main module, but never sees this one, whose names are a quarter of its download. */
function withoutCustomSections(module: Buffer): Buffer {
  const kept = [module.subarray(0, HEADER_BYTES)];
  for (let start = HEADER_BYTES, end; start < module.length; start = end) {
    let [size, shift] = [0, 0];
    end = start + 1;
    do size += (module.readUInt8(end) & 127) * 2 ** (7 * shift++);
    while (module.readUInt8(end++) > 127);
    end += size;
    if (module[start] !== CUSTOM_SECTION) kept.push(module.subarray(start, end));
  }
  return Buffer.concat(kept);
}

/** Makes each module that the loader fetches an asset, with a hash in its name. */
export const splitLoader: Plugin = {
  name: 'split-loader',
  setup(builder) {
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
