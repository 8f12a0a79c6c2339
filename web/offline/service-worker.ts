// Keeps the site for use without a network. A worker takes over only once its version is whole.
import type { Question, Standing } from './contract.ts';
import { catchUpOnExtras } from './extras.ts';
import { respond } from './respond.ts';
import { scope } from './scope.ts';
import { VERSION } from './site.ts';
import { deleteUnused, install, repair, supersedes } from './versions.ts';

async function standingOf({ version, fetched }: Question): Promise<Standing> {
  // A first visit and a forced reload both start without a service worker.
  await scope.clients.claim();
  await repair();
  await catchUpOnExtras(fetched);
  await deleteUnused();
  if (version === VERSION) return 'ready';
  return (await supersedes(version)) ? 'outdated' : 'unavailable';
}

scope.addEventListener('install', (event) => {
  // Open pages need not close first, since any worker serves every version that is in use.
  void scope.skipWaiting();
  event.waitUntil(install());
});

scope.addEventListener('fetch', (event) => {
  const response = respond(event.request);
  if (response) event.respondWith(response);
});

scope.addEventListener('message', (event) => {
  const standing = standingOf(event.data as Question).catch((): Standing => 'unavailable');
  event.waitUntil(standing.then((answer) => event.ports[0]?.postMessage(answer)));
});
