// Which tab has a stored workspace open. A claim ends with its tab, also in a crash.
import { SITE } from './site.ts';

export type Release = () => void;

/** How long a tab without Web Locks waits for another to object. */
const OBJECTION_MS = 300;

/** Gives nothing if another tab still has the workspace after `patienceMs`. */
export function claim(id: string, patienceMs = 0): Promise<Release | undefined> {
  const name = `${SITE} ${id}`;
  // Only secure pages have locks.
  return 'locks' in navigator ? lock(name, patienceMs).catch(() => undefined) : askAround(name);
}

function lock(name: string, patienceMs: number): Promise<Release | undefined> {
  const patience = new AbortController();
  if (patienceMs > 0) setTimeout(() => patience.abort(), patienceMs);
  const options = patienceMs > 0 ? { signal: patience.signal } : { ifAvailable: true };
  return new Promise((resolve, reject) => {
    const hold = (lock: Lock | null): Promise<void> | void =>
      lock ? new Promise((release) => resolve(release)) : resolve(undefined);
    navigator.locks.request(name, options, hold).catch(reject);
  });
}

/** A tab that is too busy to object goes unnoticed here, and is found by its revision when it next writes. */
async function askAround(name: string): Promise<Release | undefined> {
  const channel = new BroadcastChannel(name);
  const isTaken = await new Promise((resolve) => {
    channel.onmessage = () => resolve(true);
    channel.postMessage('wanted');
    setTimeout(() => resolve(false), OBJECTION_MS);
  });
  if (isTaken) return void channel.close();
  channel.onmessage = () => channel.postMessage('taken');
  return () => channel.close();
}
