// The lessons: those in the site's folder, and those that were dropped on the page, which the browser keeps.
import type { PickedFile } from '../files.ts';
import { resultOf } from './database.ts';
import { isRecord } from './format.ts';
import { SITE } from './site.ts';

const FORMAT = 1;
const STORE = 'lessons';
const SIGNATURE = 'planlab-lesson';

/** Version 1 of a kept lesson. docs/lesson-format.md describes it. */
interface Kept {
  format: typeof FORMAT;
  text: Blob;
  data: { name: string; bytes: Blob }[];
}

function isKept(value: unknown): value is Kept {
  return (
    isRecord(value) && value.format === FORMAT && value.text instanceof Blob && Array.isArray(value.data)
  );
}

async function inStore<T>(
  mode: IDBTransactionMode,
  ask: (store: IDBObjectStore) => IDBRequest<T>,
): Promise<T> {
  const opening = indexedDB.open(`${SITE} ${STORE}`, FORMAT);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await resultOf(opening);
  return resultOf(ask(database.transaction(STORE, mode).objectStore(STORE))).finally(() => database.close());
}

async function fromSite(name: string): Promise<Blob> {
  const response = await fetch(`lessons/${encodeURIComponent(name)}`).catch(() => undefined);
  if (!response) throw new Error('it could not be downloaded');
  if (!response.ok) throw new Error('this site has no such file');
  return response.blob();
}

/** A file on the disk can change under its handle. */
function copyOf(file: Blob): Promise<Blob> {
  return new Response(file.stream()).blob();
}

export class LessonShelf {
  /** Where storage is full or blocked, they last as long as the tab. */
  private readonly dropped = new Map<string, Kept>();

  /** Those that say what they are, in any encoding, and a lone Markdown file, whose reader then says what it lacks. */
  async among(picked: PickedFile[]): Promise<PickedFile[]> {
    const found: PickedFile[] = [];
    for (const one of picked.filter(({ path }) => /\.(md|markdown|txt|lesson)$/i.test(path))) {
      const start = await one.file
        .slice(0, 400)
        .text()
        .catch(() => '');
      const isLone = picked.length === 1 && !/\.txt$/i.test(one.path);
      if (isLone || new RegExp(`---[^]*${SIGNATURE}:`).test(start.replaceAll('\0', ''))) found.push(one);
    }
    return found;
  }

  async names(ofOwn: boolean): Promise<string[]> {
    if (!ofOwn) return (await (await fromSite('index.txt')).text()).split(/\s+/).filter(Boolean);
    const stored = await inStore('readonly', (store) => store.getAllKeys()).catch((): IDBValidKey[] => []);
    return [...new Set([...stored.filter((key) => typeof key === 'string'), ...this.dropped.keys()])].sort();
  }

  async text(lesson: string): Promise<Blob> {
    return (await this.own(lesson))?.text ?? fromSite(`${lesson}.md`);
  }

  /** A changed copy of one of the site's lessons can go on using the site's data. */
  async data(lesson: string, name: string): Promise<File> {
    const own = (await this.own(lesson))?.data.find((file) => file.name === name);
    return new File([own?.bytes ?? (await fromSite(name))], name);
  }

  async keep(lesson: string, text: File, files: File[]): Promise<void> {
    const data = await Promise.all(
      files.map(async (file) => ({ name: file.name, bytes: await copyOf(file) })),
    );
    const kept: Kept = { format: FORMAT, text: await copyOf(text), data };
    this.dropped.set(lesson, kept);
    await inStore('readwrite', (store) => store.put(kept, lesson)).catch(() => undefined);
  }

  async remove(lesson: string): Promise<void> {
    this.dropped.delete(lesson);
    await inStore('readwrite', (store) => store.delete(lesson));
  }

  private async own(lesson: string): Promise<Kept | undefined> {
    const stored = (): Promise<unknown> =>
      inStore('readonly', (store) => store.get(lesson)).catch(() => undefined);
    const kept = this.dropped.get(lesson) ?? (await stored());
    return isKept(kept) ? kept : undefined;
  }
}
