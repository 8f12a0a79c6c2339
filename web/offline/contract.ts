// What the build step, the service worker and the page agree on.

export const SERVICE_WORKER = 'service-worker.js';
export const PAGE = 'index.html';
/** The name of the `<meta>` tag by which a page knows its version. */
export const VERSION_TAG = 'planlab-version';

export interface Manifest {
  version: string;
  /** The SHA-256 of each file, by its path in the site. */
  digests: Record<string, string>;
}

/** A page's message. The answer is a `Standing`, on the port that comes with it. */
export interface Question {
  version: string;
  /** The URLs that the page fetched while no service worker saw them. */
  fetched: string[];
}

export type Standing = 'ready' | 'outdated' | 'unavailable';

/** Names a version's cache, and the lock that its open pages hold. `root` keeps the sites of an origin apart. */
export function versionName(root: URL, version: string): string {
  return `planlab:${root.pathname} version ${version}`;
}
