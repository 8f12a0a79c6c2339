// The files of a workspace, and their copies in the browser's storage.
import { fingerprint, hasFingerprint } from './checksum.ts';
import { addBlobs, type Blobs, readBlobs, troubleOf } from './database.ts';
import { type FileEntry, randomKey } from './format.ts';

const MEGABYTE = 1 << 20;
/** The files of one table are not copied beyond this size. */
const LARGEST_KEPT_MB = 512;
/** Up to here files are written along with their tables. Larger ones follow, so that the tables need not wait. */
const SMALL_BYTES = 16 * MEGABYTE;
const FEW_FILES = 50;
const WHOLE_FINGERPRINT_BYTES = 32 * MEGABYTE;

export interface HeldFile extends FileEntry {
  /** Missing for a file that has to be dropped again. */
  blob?: Blob;
  isStored?: boolean;
}

/** A file or a folder that tables are made of. */
export interface Source {
  name: string;
  ids: number[];
}

function blobsOf(files: HeldFile[]): Blobs {
  return new Map(files.flatMap(({ key, blob }) => (blob ? [[key, blob]] : [])));
}

/** In a private window, Chromium would store just a reference to a file on the disk. */
async function copiesOf(files: HeldFile[]): Promise<Blobs> {
  const copies: Blobs = new Map();
  for (const [key, blob] of blobsOf(files)) copies.set(key, await new Response(blob.stream()).blob());
  return copies;
}

function sizeOf(files: HeldFile[]): number {
  return files.reduce((sum, { blob }) => sum + (blob?.size ?? 0), 0);
}

export class Files {
  private readonly held: Map<number, HeldFile>;
  private lastId: number;
  /** Why a file could not be copied. */
  private readonly troubles = new Map<number, string>();

  constructor(files: HeldFile[]) {
    this.held = new Map(files.map((file) => [file.id, file]));
    this.lastId = files.reduce((last, { id }) => Math.max(last, id), 0);
  }

  hold(blob: Blob): number {
    const id = ++this.lastId;
    this.held.set(id, { id, key: randomKey(), blob });
    return id;
  }

  blob(id: number): Blob | undefined {
    return this.held.get(id)?.blob;
  }

  /** If each new file is the same as its old one, they take the old ones' places. */
  async recognize(oldIds: Uint32Array, newIds: Uint32Array): Promise<boolean> {
    const pairs = Array.from(oldIds, (id, index) => [this.held.get(id), this.blob(newIds[index]!)] as const);
    for (const [old, blob] of pairs) {
      const known = old?.fingerprint ?? (old?.blob && (await fingerprint(old.blob, true)));
      if (!blob || !known || !(await hasFingerprint(blob, known))) return false;
    }
    for (const [old, blob] of pairs) if (old && !old.isStored) old.blob = blob;
    return true;
  }

  of(sources: Source[]): HeldFile[] {
    return [...new Set(sources.flatMap(({ ids }) => ids))].flatMap((id) => this.held.get(id) ?? []);
  }

  async forLink(given: number[], withheld: number[]): Promise<HeldFile[]> {
    const files = this.of([{ name: '', ids: given }]);
    for (const { id, key, blob, ...known } of this.of([
      { name: '', ids: withheld.filter((id) => !given.includes(id)) },
    ])) {
      const own =
        blob && (await fingerprint(blob, blob.size <= WHOLE_FINGERPRINT_BYTES).catch(() => undefined));
      files.push({ id, key, fingerprint: own ?? known.fingerprint });
    }
    return files;
  }

  /** What goes into one transaction with the tables. The rest get fingerprints, in case they never follow. */
  async prepare(sources: Source[], takesSmall: boolean): Promise<{ entries: FileEntry[]; blobs: Blobs }> {
    const files = this.of(sources);
    const fresh = files.filter((file) => !file.isStored);
    const hopeful = fresh.filter(({ id }) => !this.troubles.has(id));
    const isSmall = hopeful.length <= FEW_FILES && sizeOf(hopeful) <= SMALL_BYTES;
    const taken = takesSmall && isSmall ? hopeful : [];
    const unknown = fresh.filter((file) => !taken.includes(file) && !file.fingerprint);
    const isWhole = sizeOf(unknown) <= WHOLE_FINGERPRINT_BYTES;
    for (const file of unknown) {
      file.fingerprint = file.blob && (await fingerprint(file.blob, isWhole).catch(() => undefined));
    }
    return {
      entries: files.map(({ id, key, fingerprint }) => ({ id, key, fingerprint })),
      // A stored one goes too, since another tab may have dropped the last table that named it.
      blobs: new Map([...blobsOf(files.filter((file) => file.isStored)), ...(await copiesOf(taken))]),
    };
  }

  /** Copies what the store lacks, and from then on reads the copies, which do not go stale as originals do. */
  async copy(source: Source): Promise<void> {
    const fresh = this.of([source]).filter(
      ({ id, blob, isStored }) => blob && !isStored && !this.troubles.has(id),
    );
    if (fresh.length === 0) return;
    const giveUp = (trouble: string): void => fresh.forEach(({ id }) => this.troubles.set(id, trouble));
    if (sizeOf(fresh) > LARGEST_KEPT_MB * MEGABYTE) return giveUp(`It is larger than ${LARGEST_KEPT_MB} MB`);
    try {
      const keys = fresh.map(({ key }) => key);
      const present = await readBlobs(keys);
      await addBlobs(await copiesOf(fresh.filter(({ key }) => !present.has(key))));
      const copies = await readBlobs(keys);
      for (const file of fresh.filter(({ key }) => copies.has(key))) {
        Object.assign(file, { blob: copies.get(file.key), isStored: true });
      }
    } catch (error) {
      giveUp(troubleOf(error));
    }
  }

  /** A message, if the source is not kept. */
  troubleWith({ name, ids }: Source): string | undefined {
    const trouble = ids.map((id) => this.troubles.get(id)).find(Boolean);
    return trouble && `${name} works, but is not kept. ${trouble}. After a reload, drop it again.`;
  }

  forgetTroubles(): void {
    this.troubles.clear();
  }
}
