// Getting a file of this version, and making sure that it is not another version's.
import { PAGE } from './contract.ts';
import { DIGESTS, isHashed, urlOf, VERSION } from './site.ts';

async function sha256(bytes: ArrayBuffer): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

async function isOfThisVersion(file: string, bytes: ArrayBuffer): Promise<boolean> {
  // Some hosts add their own markup to a page, so it is known by the version that it names.
  if (file === PAGE) return new TextDecoder().decode(bytes).includes(VERSION);
  return (await sha256(bytes)) === DIGESTS.get(file);
}

/** A response that can answer any request for its file: a browser refuses a redirected one as a page. */
export function reusable(response: Response, bytes: ArrayBuffer): Response {
  const headers = new Headers(response.headers);
  for (const name of ['Content-Encoding', 'Content-Length', 'Vary']) headers.delete(name);
  return new Response(bytes, { headers });
}

export async function verified(file: string, response: Response): Promise<Response | undefined> {
  const bytes = await response.arrayBuffer();
  return response.ok && (await isOfThisVersion(file, bytes)) ? reusable(response, bytes) : undefined;
}

export async function download(file: string): Promise<Response> {
  // The page has just loaded most assets, so the HTTP cache is tried first.
  const modes: RequestCache[] = isHashed(file) ? ['force-cache', 'reload'] : ['reload'];
  for (const cache of modes) {
    const response = await verified(file, await fetch(urlOf(file), { cache }));
    if (response) return response;
  }
  throw new Error(`The server does not have ${file} of version ${VERSION}.`);
}
