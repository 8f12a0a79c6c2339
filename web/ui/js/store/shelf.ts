// The workspaces of this browser, one of which is open in this tab.
import { claim } from './claims.ts';
import { load, readHeads, remove, troubleOf } from './database.ts';
import { faultOf, type Head, isHead, isRecord, SECTIONS, SIGNATURE } from './format.ts';
import { continues, findNote, type PartingNote } from './parting.ts';
import { recall } from './site.ts';
import { type Listener, nameOf, Workspace } from './workspace.ts';

/** After a reload, the page before may not quite have let go. */
const RELOAD_PATIENCE_MS = 1000;

interface Entry {
  id: string;
  name: string;
  savedAt: number;
  gist: string;
  isReadable: boolean;
}

function timeOf(head: unknown): number {
  return isRecord(head) && typeof head.savedAt === 'number' ? head.savedAt : 0;
}

async function newestFirst(): Promise<[string, unknown][]> {
  return [...(await readHeads())].sort(([, a], [, b]) => timeOf(b) - timeOf(a));
}

function gistOf({ gists }: Head): string {
  return SECTIONS.flatMap((name) => gists[name] || []).join(' · ');
}

async function openStored(id: string, patienceMs = 0): Promise<Workspace> {
  const release = await claim(id, patienceMs);
  const loaded = await load(id).catch(() => undefined);
  if (!loaded) {
    release?.();
    throw new Error('That workspace is damaged or gone.');
  }
  const workspace = Workspace.from(loaded, release);
  if (!release) {
    workspace.remark = `${nameOf(loaded.head)} is open in another tab, so this tab works on a copy. Both are kept, and listed under Workspace.`;
  }
  return workspace;
}

function blank(remark?: string): Workspace {
  return Object.assign(new Workspace(), { remark });
}

/** The one that this tab had before a reload, or else the one that was saved last. */
async function firstWorkspace(note: PartingNote | undefined): Promise<Workspace> {
  const heads = await newestFirst();
  const noted = heads.find(([, head]) => note && isHead(head) && continues(note, head));
  const own = noted ?? heads.find(([id]) => id === recall('sessionStorage', 'workspace'));
  const [id, head] = own ?? heads[0] ?? [];
  if (id === undefined) return blank();
  const opened = isHead(head) && (await openStored(id, own ? RELOAD_PATIENCE_MS : 0).catch(() => undefined));
  return (
    opened ||
    blank(`The stored workspace ${faultOf(head)}. It is left as it is, and this tab starts a new one.`)
  );
}

/** Never fails: without storage, work goes on in memory. */
async function ownWorkspace(): Promise<Workspace> {
  const inMemory = (error: unknown): Workspace =>
    blank(`${troubleOf(error)}, so work is kept in this tab only.`);
  const note = findNote();
  const first = await firstWorkspace(note).catch(inMemory);
  if (note) first.inherit(note);
  return first;
}

function asGuest(workspace: Workspace): Workspace {
  return Object.assign(workspace, { isGuest: true });
}

export class Shelf {
  current: Workspace;
  private listener: Listener | undefined;
  /** The user's own, while a guest is open. */
  private home: Workspace | undefined;
  /** The links and lessons that were opened, as the visitor left them, for Back and Forward. */
  private readonly visited = new Map<string, Workspace>();

  private constructor(first: Workspace) {
    this.current = first;
    addEventListener('beforeunload', (event) => {
      if ((this.home ?? this.current).isAtRisk) event.preventDefault();
    });
    addEventListener('pagehide', () => (this.home ?? this.current).part());
  }

  /** A visit to a link or a lesson leaves the stored workspaces alone. */
  static async start(isVisit: boolean): Promise<Shelf> {
    return new Shelf(isVisit ? asGuest(blank()) : await ownWorkspace());
  }

  listen(onStatus: (statusJson: string) => void, onNotice: (text: string) => void): void {
    this.listener = { onStatus: (status) => onStatus(JSON.stringify(status)), onNotice };
  }

  adopt(workspace: Workspace): void {
    const own = this.home ?? this.current;
    this.current.rest();
    if (workspace.isGuest) this.home = own.isGuest ? undefined : own;
    else {
      if (workspace !== own) void own.close();
      this.home = undefined;
    }
    this.current = workspace;
    if (this.listener) workspace.open(this.listener);
  }

  /** The lesson makes its tables anew. What the student has typed in it is still there. */
  guest(lesson: string): Workspace {
    const key = `lesson ${lesson}`;
    const sections = { ...this.visited.get(key)?.contents.sections };
    delete sections.tables;
    const guest = asGuest(new Workspace({ sections, files: [], pieces: new Map() }));
    this.visited.set(key, guest);
    return guest;
  }

  /** That of the user's own workspace, as JSON, once its writes have ended. */
  async ownStatus(): Promise<string> {
    const own = this.home ?? this.current;
    await own.settled();
    return JSON.stringify(own.status);
  }

  async own(): Promise<Workspace> {
    return this.home ?? (this.current.isGuest ? ownWorkspace() : this.current);
  }

  /** Makes the open guest a workspace of the user's, beside the others. */
  keepGuest(): void {
    void this.home?.close();
    this.home = undefined;
    this.visited.clear();
    this.current.isGuest = false;
    this.current.saveAll();
  }

  /** The `withheld` files are only described, so that they are known when the visitor drops them. */
  async packLink(
    tables: string,
    desk: string,
    files: Uint32Array,
    withheld: Uint32Array,
    pieces: Uint32Array,
  ): Promise<string> {
    const [given, described, wanted] = [[...files], [...withheld], [...pieces]];
    const { packLink } = await import('./link.ts');
    return packLink({
      sections: { tables, desk },
      files: await this.current.files.forLink(given, described),
      pieces: new Map([...this.current.contents.pieces].filter(([id]) => wanted.includes(id))),
    });
  }

  async unpackLink(text: string): Promise<Workspace> {
    const { unpackLink } = await import('./link.ts');
    const guest = this.visited.get(text) ?? asGuest(new Workspace(await unpackLink(text)));
    this.visited.set(text, guest);
    return guest;
  }

  blank(): Workspace {
    return blank();
  }

  open(id: string): Promise<Workspace> {
    return this.home?.id === id ? Promise.resolve(this.home) : openStored(id);
  }

  /** The others, as JSON. */
  async list(): Promise<string> {
    const entry = ([id, head]: [string, unknown]): Entry => ({
      id,
      savedAt: timeOf(head),
      isReadable: isHead(head),
      name: isHead(head) ? nameOf(head) : 'Unreadable workspace',
      gist: isHead(head) ? gistOf(head) : `It ${faultOf(head)}.`,
    });
    return JSON.stringify((await newestFirst()).filter(([id]) => id !== this.current.id).map(entry));
  }

  async remove(id: string): Promise<void> {
    const release = await claim(id);
    if (!release) throw new Error('That workspace is open in another tab. Close that tab first.');
    await remove(id).finally(release);
  }

  /** Deletes the open workspace from the store. */
  async clear(): Promise<void> {
    await this.current.settled();
    const { id } = this.current;
    if (id) await remove(id);
    this.current.leaveStored();
  }

  /** A file that cannot be read is left to the readers of tables, which say why. */
  async isExported(file: File): Promise<boolean> {
    const start = await file
      .slice(0, SIGNATURE.length + 8)
      .text()
      .catch(() => '');
    return file.name.endsWith('.planlab') || new RegExp(`^${SIGNATURE}\\d+\n`).test(start);
  }

  async import(file: File): Promise<Workspace> {
    const { unpack } = await import('./archive.ts');
    return new Workspace(await unpack(file));
  }

  async export(): Promise<void> {
    const { download, pack } = await import('./archive.ts');
    download(await pack(this.current.contents));
  }
}
