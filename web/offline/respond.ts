// Which requests the service worker answers, and from where.
import { keptExtra, updateExtra } from './extras.ts';
import { DIGESTS, fileAt, isExtra, isHashed } from './site.ts';
import { keptCopy } from './versions.ts';

/** How long the network gets to deliver a file of which there is a copy. */
const PATIENCE_MS = 2500;

/** Storage can fail at any time, which must leave the site as it would be without it. */
function ignoreFailure<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return work.catch(() => undefined);
}

function revalidate(request: Request): Promise<Response> {
  return fetch(request, { cache: 'no-cache' });
}

/** Waits for the body too, as a poor connection can stall after the headers. */
function deliveredInTime(fetching: Promise<Response>): Promise<Response | undefined> {
  const delivery = fetching.then(async (response) => {
    await response.clone().arrayBuffer();
    return response;
  });
  const deadline = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  return Promise.race([ignoreFailure(delivery), deadline]);
}

async function networkFirst(
  fetching: Promise<Response>,
  lookUp: Promise<Response | undefined>,
): Promise<Response> {
  const delivery = deliveredInTime(fetching);
  const copy = await ignoreFailure(lookUp);
  if (!copy) return fetching;
  const response = await delivery;
  return response && response.status < 500 ? response : copy;
}

async function hashedAsset(request: Request, file: string): Promise<Response> {
  return (await ignoreFailure(keptCopy(file))) ?? fetch(request);
}

/** A deploy may have removed a file that an open page of an older version still reads. */
async function orKeptCopy(file: string, fetching: Promise<Response>): Promise<Response> {
  const response = await fetching;
  return response.ok ? response : ((await ignoreFailure(keptCopy(file))) ?? response);
}

function extraLesson(request: Request, file: string): Promise<Response> {
  const fetching = revalidate(request).then(async (response) => {
    await ignoreFailure(updateExtra(request.url, response.clone()));
    return response;
  });
  const lookUp = keptExtra(request.url).then((copy) => copy ?? keptCopy(file));
  return networkFirst(fetching, lookUp);
}

/** Gives nothing for a request that is not the site's, which the browser then handles itself. */
export function respond(request: Request): Promise<Response> | undefined {
  const file = fileAt(request.url);
  if (file === undefined || request.method !== 'GET') return undefined;
  if (isHashed(file)) return hashedAsset(request, file);
  if (DIGESTS.has(file)) {
    const answer = networkFirst(revalidate(request), keptCopy(file));
    // A visitor must see a redirect to a sign-in, or that the site is gone.
    return request.mode === 'navigate' ? answer : orKeptCopy(file, answer);
  }
  // A course page under lessons/ is not ours.
  if (isExtra(file) && request.mode !== 'navigate') return orKeptCopy(file, extraLesson(request, file));
  return undefined;
}
