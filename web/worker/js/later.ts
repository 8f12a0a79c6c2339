// The engine's later module. It shares the engine's memory, and fills the slots left for it in the function table.
import { initSync } from 'planlab-worker';
import wasmUrl from 'planlab-worker/later-wasm';
import { compile } from './compile.ts';
import { Download } from './download.ts';
import type { LaterMessage } from './messages.ts';

let linked: WebAssembly.Module | undefined;

/** The engine runs already, so this only gives what its instance exports. */
const engineExports = initSync as unknown as () => WebAssembly.ModuleImports;

const download = new Download(async () => {
  const later = await compile(wasmUrl);
  linkLater(later);
  // The page keeps it for the next worker.
  postMessage({ later } satisfies LaterMessage);
});

/** Takes the module that another worker has compiled. The engine must have been instantiated. */
export function linkLater(module: WebAssembly.Module): void {
  // A second instance would put the module's static data back as it began.
  if (linked) return;
  new WebAssembly.Instance(module, { __wasm_split: engineExports() });
  linked = module;
}

export function linkedLater(): WebAssembly.Module | undefined {
  return linked;
}

export function receiveLater({ later }: LaterMessage): void {
  if (later) linkLater(later);
  else if (!linked) download.begin();
}

export function loadLater(): boolean {
  return linked !== undefined || download.poll();
}

/** Takes the place of wasm-split's loader. The engine calls it only once the module is linked. */
export function __wasm_split_load_engine(callback: number, data: number): void {
  const table = engineExports().__indirect_function_table as WebAssembly.Table;
  (table.get(callback) as (data: number, isLoaded: boolean) => void)(data, true);
}
