// The size of an engine's WebAssembly memory, which nothing outside its worker's script can otherwise see.
import type { Page } from '@playwright/test';

const WORKER_SCRIPT = /\/(worker-[^/]+|[^/]+\.worker)\.js$/;
/** The first instance with a memory is the engine. Ours exports it, and the peer may import it. */
const EXPOSE_MEMORY = `
  for (const name of ['instantiate', 'instantiateStreaming']) {
    const instantiate = WebAssembly[name];
    WebAssembly[name] = async (...given) => {
      const made = await instantiate(...given);
      const shared = Object.values({ ...given[1]?.env, ...(made.instance ?? made).exports });
      globalThis.engineMemory ??= shared.find((value) => value instanceof WebAssembly.Memory);
      return made;
    };
  }`;

/** Must come before the page starts its worker, whether that is planlab's or the peer's. */
export async function exposeMemory(page: Page): Promise<void> {
  await page.route(WORKER_SCRIPT, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `{${EXPOSE_MEMORY}}${await response.text()}` });
  });
}

/** A WebAssembly memory never shrinks, so its size is its peak. */
export async function engineBytes(page: Page): Promise<number> {
  const bytes = await page.workers()[0]?.evaluate<number>('globalThis.engineMemory?.buffer.byteLength');
  if (!bytes) throw new Error("the engine's memory was not found");
  return bytes;
}
