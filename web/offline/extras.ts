// Lesson files that an instructor put beside the site's own. They are kept once fetched, and outlast versions.
import { reusable } from './download.ts';
import { fileAt, isExtra, ROOT } from './site.ts';

const CACHE = `planlab:${ROOT.pathname} extra lessons`;

export function keptExtra(url: string): Promise<Response | undefined> {
  return caches.match(url, { cacheName: CACHE });
}

/** Makes the kept copy follow the server's answer. */
export async function updateExtra(url: string, response: Response): Promise<void> {
  const cache = await caches.open(CACHE);
  if (response.status === 200) await cache.put(url, reusable(response, await response.arrayBuffer()));
  else if (response.status === 404 || response.status === 410) await cache.delete(url);
}

/** Keeps the extra lessons among `urls`, as far as they can be had. */
export async function catchUpOnExtras(urls: string[]): Promise<void> {
  const extras = urls.filter((url) => isExtra(fileAt(url) ?? ''));
  await Promise.allSettled(
    extras.map(async (url) => {
      if (!(await keptExtra(url))) await updateExtra(url, await fetch(url));
    }),
  );
}
