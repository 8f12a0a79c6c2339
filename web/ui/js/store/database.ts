// The workspaces in IndexedDB. Each change is one transaction, so a crash leaves the old state or the new.
import { messageOf } from '../../../worker/js/messages.ts';
import { FORMAT, type Head, isHead, isSections, keysOf, type Manifest } from './format.ts';
import { SECTIONS, type Sections } from './format.ts';
import { SITE } from './site.ts';

const STORES = ['heads', 'sections', 'blobs'] as const;
type Stores = Record<(typeof STORES)[number], IDBObjectStore>;

/** Some browsers never answer, and the page must start all the same. */
const OPEN_WITHIN_MS = 8000;

export type Blobs = Map<string, Blob>;

export interface Loaded {
  head: Head;
  sections: Sections;
  blobs: Blobs;
}

export interface Change {
  id: string;
  /** The revision that it replaces, or none for a new workspace. */
  basis: string | undefined;
  revision: string;
  gists: Sections;
  sections: Sections;
  /** With the tables section. Those of the blobs that the store lacks are added. */
  contents?: { manifest: Manifest; blobs: Blobs };
}

/** The stored workspace is not as this tab left it. */
export class Conflict extends Error {}

let connection: Promise<IDBDatabase> | undefined;

function connect(): Promise<IDBDatabase> {
  const forget = (): void => (connection = undefined);
  connection ??= new Promise<IDBDatabase>((resolve, reject) => {
    const request = indexedDB.open(SITE, FORMAT);
    request.onupgradeneeded = () => STORES.forEach((name) => request.result.createObjectStore(name));
    request.onerror = () => reject(request.error ?? new Error('it does not open'));
    request.onsuccess = () => {
      const database = request.result;
      database.onclose = forget;
      database.onversionchange = () => {
        database.close();
        forget();
      };
      resolve(database);
    };
    setTimeout(() => reject(new Error('it does not answer')), OPEN_WITHIN_MS);
  }).catch((error: unknown) => {
    forget();
    throw error;
  });
  return connection;
}

export function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error('a request failed'));
  });
}

/** `work` may wait only for requests, or the transaction would end early. */
async function transact<Name extends keyof Stores, T>(
  names: readonly Name[],
  mode: IDBTransactionMode,
  work: (stores: Pick<Stores, Name>) => Promise<T>,
): Promise<T> {
  const transaction = (await connect()).transaction([...names], mode);
  const ended = new Promise<void>((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error ?? new Error('the change was given up'));
  });
  const stores = Object.fromEntries(names.map((name) => [name, transaction.objectStore(name)]));
  const worked = work(stores as Pick<Stores, Name>);
  worked.catch(() => transaction.abort()).catch(() => undefined);
  try {
    return (await Promise.all([worked, ended]))[0];
  } catch (error) {
    if (isFull(error)) await reclaimRoom();
    throw error;
  }
}

function isFull(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'QuotaExceededError';
}

/** In a private window, Chromium counts what did not fit as used until something is deleted, if only nothing. */
async function reclaimRoom(): Promise<void> {
  const transaction = (await connect()).transaction('blobs', 'readwrite');
  transaction.objectStore('blobs').delete('');
  await new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
}

/** Every head as it is, also those that this version cannot read. */
export function readHeads(): Promise<Map<string, unknown>> {
  return transact(['heads'], 'readonly', async ({ heads }) => {
    const [ids, values] = await Promise.all([resultOf(heads.getAllKeys()), resultOf(heads.getAll())]);
    return new Map(ids.map((id, index) => [id as string, values[index]]));
  });
}

/** Gives nothing for a workspace that is gone or unreadable. */
export function load(id: string): Promise<Loaded | undefined> {
  return transact(STORES, 'readonly', async (stores) => {
    const head = await resultOf<unknown>(stores.heads.get(id));
    if (!isHead(head)) return undefined;
    const texts = await Promise.all(
      SECTIONS.map((name) => resultOf<unknown>(stores.sections.get([id, name]))),
    );
    const named = SECTIONS.map((name, index) => [name, texts[index]] as const);
    const sections = Object.fromEntries(named.filter(([name]) => name in head.gists));
    return isSections(sections)
      ? { head, sections, blobs: await get(stores.blobs, keysOf(head)) }
      : undefined;
  });
}

export function write({ id, basis, revision, gists, sections, contents }: Change): Promise<Head> {
  const names = contents ? STORES : (['heads', 'sections'] as const);
  return transact<keyof Stores, Head>(names, 'readwrite', async (stores) => {
    const old = await resultOf<unknown>(stores.heads.get(id));
    const known = isHead(old) && old.revision === basis ? old : undefined;
    if (!known && (old !== undefined || basis !== undefined)) throw new Conflict();
    const head: Head = {
      ...(known ?? { id, format: FORMAT, number: await nextNumber(stores.heads), files: [], pieces: [] }),
      ...contents?.manifest,
      savedAt: Date.now(),
      revision,
      gists: { ...known?.gists, ...gists },
    };
    if (contents) await addMissing(stores.blobs, contents.blobs);
    for (const [name, text] of Object.entries(sections)) stores.sections.put(text, [id, name]);
    stores.heads.put(head, id);
    if (contents) await collectGarbage(stores);
    return head;
  });
}

/** A head must name the blobs already, or they could be taken for garbage. */
export function addBlobs(added: Blobs): Promise<void> {
  return transact(['blobs'], 'readwrite', ({ blobs }) => addMissing(blobs, added));
}

export function readBlobs(keys: string[]): Promise<Blobs> {
  return transact(['blobs'], 'readonly', ({ blobs }) => get(blobs, keys));
}

export function remove(id: string): Promise<void> {
  return transact(STORES, 'readwrite', async (stores) => {
    stores.heads.delete(id);
    stores.sections.delete(IDBKeyRange.bound([id], [id, []]));
    await collectGarbage(stores);
  });
}

/** What went wrong, as the start of a sentence. */
export function troubleOf(error: unknown): string {
  if (isFull(error)) return "The browser's storage is full";
  if (error instanceof DOMException && error.name === 'VersionError')
    return "The browser's storage was written by a newer version of planlab";
  return `The browser's storage is not available (${messageOf(error).replace(/\.$/, '')})`;
}

async function get(store: IDBObjectStore, keys: string[]): Promise<Blobs> {
  const values = await Promise.all(keys.map((key) => resultOf<unknown>(store.get(key))));
  return new Map(values.flatMap((blob, index) => (blob instanceof Blob ? [[keys[index]!, blob]] : [])));
}

async function addMissing(store: IDBObjectStore, blobs: Blobs): Promise<void> {
  const present = new Set(await resultOf(store.getAllKeys()));
  for (const [key, blob] of blobs) if (!present.has(key)) store.put(blob, key);
}

async function nextNumber(heads: IDBObjectStore): Promise<number> {
  const all = await resultOf<unknown[]>(heads.getAll());
  return Math.max(0, ...all.filter(isHead).map((head) => head.number)) + 1;
}

async function collectGarbage({ heads, blobs }: Stores): Promise<void> {
  const all = await resultOf<unknown[]>(heads.getAll());
  // There is no telling which blobs an unreadable head needs.
  if (!all.every(isHead)) return;
  const named = new Set<IDBValidKey>(all.flatMap(keysOf));
  for (const key of await resultOf(blobs.getAllKeys())) if (!named.has(key)) blobs.delete(key);
}
