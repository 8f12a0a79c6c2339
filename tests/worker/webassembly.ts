// What an engine holds of WebAssembly, which nothing outside its worker's script can otherwise see.
import type { Page } from '@playwright/test';

const WORKER_SCRIPT = /\/(worker-[^/]+|[^/]+\.worker)\.js$/;
/** The first instance with a memory is the engine. Ours exports it, and a peer may import it. */
const EXPOSE = `
  for (const name of ['instantiate', 'instantiateStreaming']) {
    const instantiate = WebAssembly[name];
    WebAssembly[name] = async (...given) => {
      const made = await instantiate(...given);
      const shared = Object.values({ ...given[1]?.env, ...(made.instance ?? made).exports });
      globalThis.engineMemory ??= shared.find((value) => value instanceof WebAssembly.Memory);
      globalThis.engineTables ??= shared.filter((value) => value instanceof WebAssembly.Table);
      return made;
    };
  }`;

/** Must come before the page starts its worker, whether that is planlab's or a peer's. */
export async function exposeMemory(page: Page): Promise<void> {
  await page.route(WORKER_SCRIPT, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `{${EXPOSE}}${await response.text()}` });
  });
}

async function measure(page: Page, expression: string): Promise<number> {
  const sizes = await Promise.all(page.workers().map((worker) => worker.evaluate<number>(expression)));
  if (!sizes[0]) throw new Error(`the engine's worker has no ${expression}`);
  return sizes.reduce((sum, size) => sum + (size || 0));
}

/** A WebAssembly memory never shrinks, so its size is its peak. This adds up those of all workers. */
export function engineBytes(page: Page): Promise<number> {
  return measure(page, 'globalThis.engineMemory?.buffer.byteLength');
}

export function tableSlots(page: Page): Promise<number> {
  return measure(page, 'globalThis.engineTables?.reduce((slots, table) => slots + table.length, 0)');
}
