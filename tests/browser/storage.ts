// The browser's storage as the tests see it from outside, and what they do to it.
import type { Page } from '@playwright/test';
import { expect, Playground } from './playground.ts';

/** Each object store's keys and values. A blob is `{ blob: BASE64 }`. */
export type Dump = Record<string, [IDBValidKey, unknown][]>;

export async function saved(lab: Playground, state = 'Saved'): Promise<void> {
  await lab.idle();
  await expect(lab.page.getByTestId('saving')).toHaveText(state);
}

/** Waits until the workspace is back, whether or not there is a query to show. */
export async function ready(lab: Playground): Promise<Playground> {
  await expect(lab.page.getByTestId('table').first()).toBeAttached();
  await lab.idle();
  return lab;
}

export async function reload(lab: Playground, state = 'Saved'): Promise<void> {
  await saved(lab, state);
  await lab.page.reload();
  await ready(lab);
}

export async function visit(page: Page, url = './'): Promise<Playground> {
  await page.goto(url);
  return ready(new Playground(page));
}

export async function choose(lab: Playground, action: string): Promise<void> {
  await lab.button('Workspace').click();
  await lab.button(action).click();
}

export function queryTabs(lab: Playground) {
  return lab.page.getByTestId('query-tab');
}

export async function answer(lab: Playground, sql: string, cells: string[]): Promise<void> {
  await lab.run(sql);
  await expect(lab.error).toBeHidden();
  await expect(lab.cells).toHaveText(cells);
}

/** Writes `records` over those with the same keys, and gives all that the site's database then holds. */
export function storage(page: Page, records: Dump = {}): Promise<Dump> {
  return page.evaluate(async (records) => {
    const opening = indexedDB.open(`planlab:${location.pathname}`);
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const names = [...opening.result.objectStoreNames];
    const transaction = opening.result.transaction(names, 'readwrite');
    const requests = names.map((name) => {
      const store = transaction.objectStore(name);
      for (const [key, value] of records[name] ?? []) {
        const bytes = value.blob && Uint8Array.from(atob(value.blob), (byte) => byte.charCodeAt(0));
        store.put(bytes ? new Blob([bytes]) : value, key);
      }
      return { name, keys: store.getAllKeys(), values: store.getAll() };
    });
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    opening.result.close();
    const dump = {};
    for (const { name, keys, values } of requests) {
      dump[name] = [];
      for (const [index, value] of values.result.entries()) {
        const bytes = value instanceof Blob && new Uint8Array(await value.arrayBuffer());
        const blob = bytes && btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
        dump[name].push([keys.result[index], bytes ? { blob } : value]);
      }
    }
    return dump;
  }, records);
}

/** Sets the room that the site has, in bytes, or gives the usual room back. */
export async function setQuota(page: Page, quotaSize?: number): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize });
}

/** Kills the tab's process, which gets no chance to save or to tidy up. */
export async function crash(page: Page): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  const crashed = page.waitForEvent('crash');
  devtools.send('Page.crash').catch(() => undefined);
  await crashed;
}

/** Makes the worker report a trap, as the browser does for one that nothing caught. */
export async function trap(page: Page): Promise<void> {
  await page.workers()[0].evaluate(() => {
    const error = new WebAssembly.RuntimeError('unreachable');
    setTimeout(() =>
      self.dispatchEvent(
        new MessageEvent('message', {
          data: {
            get files() {
              throw error;
            },
          },
        }),
      ),
    );
  });
}
