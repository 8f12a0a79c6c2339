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

export class Shelf {
  current: Workspace;
  private listener: Listener | undefined;

  private constructor(first: Workspace) {
    this.current = first;
    addEventListener('beforeunload', (event) => {
      if (this.current.isAtRisk) event.preventDefault();
    });
    addEventListener('pagehide', () => this.current.part());
  }

  /** Never fails: without storage, work goes on in memory. */
  static async start(): Promise<Shelf> {
    const inMemory = (error: unknown): Workspace =>
      blank(`${troubleOf(error)}, so work is kept in this tab only.`);
    const note = findNote();
    const first = await firstWorkspace(note).catch(inMemory);
    if (note) first.inherit(note);
    return new Shelf(first);
  }

  listen(onStatus: (statusJson: string) => void, onNotice: (text: string) => void): void {
    this.listener = { onStatus: (status) => onStatus(JSON.stringify(status)), onNotice };
  }

  adopt(workspace: Workspace): void {
    if (workspace !== this.current) void this.current.close();
    this.current = workspace;
    if (this.listener) workspace.open(this.listener);
  }

  blank(): Workspace {
    return blank();
  }

  open(id: string): Promise<Workspace> {
    return openStored(id);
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
