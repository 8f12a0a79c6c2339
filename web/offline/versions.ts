// The kept versions of the site: one cache for each.
import { PAGE, versionName } from './contract.ts';
import { download, verified } from './download.ts';
import { scope } from './scope.ts';
import { DIGESTS, fileAt, ROOT, urlOf, VERSION } from './site.ts';

const OWN_CACHE = versionName(ROOT, VERSION);
/** Held to fill or delete a cache, since an old worker runs beside the one that installs. */
const WRITING_LOCK = `planlab:${ROOT.pathname} caches`;

function isVersionName(name: string | undefined): boolean {
  return name?.startsWith(versionName(ROOT, '')) ?? false;
}

/** Oldest first. */
async function cacheNames(): Promise<string[]> {
  return (await caches.keys()).filter(isVersionName);
}

/** This version's copy of a file, or else the newest that another version has. */
export async function keptCopy(file: string): Promise<Response | undefined> {
  const others = (await cacheNames()).filter((name) => name !== OWN_CACHE).reverse();
  for (const cacheName of [OWN_CACHE, ...others]) {
    const copy = await caches.match(urlOf(file), { cacheName });
    if (copy) return copy;
  }
  return undefined;
}

async function missingFiles(cache: Cache): Promise<string[]> {
  const kept = new Set((await cache.keys()).map(({ url }) => fileAt(url)));
  return [...DIGESTS.keys()].filter((file) => !kept.has(file));
}

async function keepFile(cache: Cache, file: string): Promise<void> {
  const older = await keptCopy(file);
  const unchanged = older && (await verified(file, older).catch(() => undefined));
  await cache.put(urlOf(file), unchanged ?? (await download(file)));
}

async function fill(): Promise<void> {
  const cache = await caches.open(OWN_CACHE);
  const writes = (await missingFiles(cache)).map((file) => keepFile(cache, file));
  // No write may outlast the lock, even after another has failed.
  await Promise.allSettled(writes);
  await Promise.all(writes);
}

/** A deleted cache keeps its room until its last handle is collected, but a deleted file gives it back at once. */
async function discard(): Promise<void> {
  const cache = await caches.open(OWN_CACHE);
  await Promise.allSettled((await cache.keys()).map((request) => cache.delete(request)));
  await caches.delete(OWN_CACHE);
}

/** Keeps all of this version, or none: a part would only take room from the user's tables. */
export async function install(): Promise<void> {
  await navigator.locks.request(WRITING_LOCK, async () => {
    try {
      await fill();
    } catch (error) {
      await discard();
      throw error;
    }
  });
}

/** Any page of the origin can delete caches, so what was installed may have to be fetched again. */
export async function repair(): Promise<void> {
  const missing = await missingFiles(await caches.open(OWN_CACHE));
  if (missing.length > 0) await navigator.locks.request(WRITING_LOCK, fill);
}

/** Versions are hashes and have no order, but this one is newer if it was kept later or is on the server. */
export async function supersedes(version: string): Promise<boolean> {
  const names = await cacheNames();
  if (names.slice(0, names.indexOf(OWN_CACHE)).includes(versionName(ROOT, version))) return true;
  return download(PAGE).then(
    () => true,
    () => false,
  );
}

/** Deletes the other versions that no open page runs. */
export async function deleteUnused(): Promise<void> {
  await navigator.locks.request(WRITING_LOCK, { ifAvailable: true }, async (lock) => {
    if (!lock || scope.registration.installing || scope.registration.waiting) return;
    const { held = [] } = await navigator.locks.query();
    const inUse = held.map(({ name }) => name).filter(isVersionName);
    const clients = await scope.clients.matchAll({ includeUncontrolled: true });
    // A page that is still starting has not named its version, and may need any.
    if (clients.filter(({ url }) => fileAt(url) === PAGE).length > inUse.length) return;
    const unused = (await cacheNames()).filter((name) => name !== OWN_CACHE && !inUse.includes(name));
    await Promise.all(unused.map((name) => caches.delete(name)));
  });
}
