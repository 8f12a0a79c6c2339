// One workspace as this tab holds it, and the writing of its changes, one at a time and as soon as possible.
import { savedRows } from '../../../worker/js/client.ts';
import { claim, type Release } from './claims.ts';
import { type Blobs, type Change, Conflict, type Loaded, troubleOf, write } from './database.ts';
import { Files, type HeldFile, type Source } from './files.ts';
import { type Head, randomKey, type Section, SECTIONS, type Sections } from './format.ts';
import { continues, leaveNote, type PartingNote } from './parting.ts';
import { recall, remember } from './site.ts';

export interface Contents {
  sections: Sections;
  files: HeldFile[];
  pieces: Map<number, Blob>;
}

/** What the Rust side says of a section, which is opaque here. */
interface Outline {
  gist: string;
  sources: Source[];
  pieces: number[];
}

export interface Status {
  name: string;
  state: 'untouched' | 'saving' | 'saved' | 'partly' | 'failed';
  troubles: string[];
}

export interface Listener {
  onStatus(status: Status): void;
  onNotice(text: string): void;
}

/** A slow store holds the end of a statement back no longer than this. */
const WRITE_PATIENCE_MS = 1000;

const pieceKeys = new WeakMap<Blob, string>();

function keyOf(piece: Blob): string {
  if (!pieceKeys.has(piece)) pieceKeys.set(piece, randomKey());
  return pieceKeys.get(piece)!;
}

function pick(all: Sections, names: Section[]): Sections {
  return Object.fromEntries(names.filter((name) => name in all).map((name) => [name, all[name]]));
}

export function nameOf({ number }: Head): string {
  return `Workspace ${number}`;
}

export class Workspace {
  readonly files: Files;
  /** Said when it is opened. */
  remark: string | undefined;
  /** That of a link or a lesson, which is never written. */
  isGuest = false;
  private readonly sections: Sections;
  private readonly gists: Sections = {};
  private sources: Source[] = [];
  private pieces: Map<number, Blob>;
  /** What this tab last read or wrote. None until a new workspace, or a copy, is first changed. */
  private head: Head | undefined;
  private readonly writer = randomKey();
  private release: Release | undefined;
  private listener: Listener | undefined;
  private readonly changed = new Set<Section>();
  private readonly unwritten = new Set<Section>();
  private trouble: string | undefined;
  private told = new Set<string>();
  private writing: Promise<void> | undefined;
  private copying: Promise<void> | undefined;

  constructor({ sections, files, pieces }: Contents = { sections: {}, files: [], pieces: new Map() }) {
    this.sections = sections;
    this.files = new Files(files);
    this.pieces = pieces;
  }

  /** Without the claim to it, this is a copy, which shares its blobs. */
  static from({ head, sections, blobs }: Loaded, release: Release | undefined): Workspace {
    const files = head.files.map((file) => ({
      ...file,
      blob: blobs.get(file.key),
      isStored: blobs.has(file.key),
    }));
    const pieces = new Map<number, Blob>();
    for (const { id, key } of head.pieces) {
      const piece = blobs.get(key);
      if (!piece) continue;
      pieceKeys.set(piece, key);
      pieces.set(id, piece);
    }
    return Object.assign(new Workspace({ sections, files, pieces }), release && { head, release });
  }

  get id(): string | undefined {
    return this.head?.id;
  }

  /** What the browser's history knows it by, also before it has an id. */
  get token(): string {
    return this.id ?? this.writer;
  }

  answersTo(token: string): boolean {
    return token === this.id || token === this.writer;
  }

  /** Whether closing the tab now would lose something that dropping a file does not bring back. */
  get isAtRisk(): boolean {
    return this.writing !== undefined || this.trouble !== undefined;
  }

  /** What the last tab was doing with this workspace when it ended, if it had not finished opening it. */
  get unfinished(): string | undefined {
    return this.id && recall('localStorage', `opening ${this.id}`);
  }

  set unfinished(stage: string | undefined) {
    if (this.id) remember('localStorage', `opening ${this.id}`, stage);
  }

  get contents(): Contents {
    return { sections: { ...this.sections }, files: this.files.of(this.sources), pieces: this.pieces };
  }

  pieceBytes(id: number): number {
    return this.pieces.get(id)?.size ?? 0;
  }

  section(name: Section): string | undefined {
    return this.sections[name];
  }

  /** Makes it the workspace of this tab. The worker that comes next gets its rows. */
  open(listener: Listener): void {
    this.listener = listener;
    savedRows.clear();
    this.pieces.forEach((piece, id) => savedRows.set(id, piece));
    if (this.id) remember('sessionStorage', 'workspace', this.id);
    if (this.remark) listener.onNotice(this.remark);
    this.remark = undefined;
    if (this.changed.size > 0) this.write([]);
    this.report();
  }

  /** The page no longer shows it. */
  rest(): void {
    this.listener = undefined;
  }

  /** Ends once all that can be written is. */
  async close(): Promise<void> {
    await this.settled();
    this.leaveStored();
  }

  /** Call it as the page ends. */
  part(): void {
    // The tab did not crash, so its tables are not to blame.
    if (this.unfinished === 'tables') this.unfinished = undefined;
    const sections = pick(this.sections, ['desk', 'history']);
    if (this.isAtRisk) leaveNote({ writer: this.writer, basis: this.head?.revision, sections });
  }

  /** Takes over what the page before a reload could not write. */
  inherit(note: PartingNote): void {
    if (this.head && !continues(note, this.head)) this.leaveStored();
    Object.assign(this.sections, note.sections);
    this.changed.add('desk').add('history');
  }

  /** Ends when the latest changes are written, but for large files. */
  async written(): Promise<void> {
    await Promise.race([this.writing, new Promise((resolve) => setTimeout(resolve, WRITE_PATIENCE_MS))]);
  }

  async settled(): Promise<void> {
    while (this.writing ?? this.copying) await (this.writing ?? this.copying);
  }

  /** From now on this is a copy, and what is stored stays as it is. */
  leaveStored(): void {
    this.unfinished = undefined;
    this.release?.();
    this.head = this.release = undefined;
  }

  /** Takes a section's text without writing it, as it is not the user's doing. */
  note(name: Section, text: string, outlineJson: string): void {
    const { gist, sources, pieces } = JSON.parse(outlineJson) as Outline;
    this.sections[name] = text;
    this.gists[name] = gist;
    if (name !== 'tables') return;
    this.sources = sources;
    this.pieces = new Map(pieces.flatMap((id) => (savedRows.has(id) ? [[id, savedRows.get(id)!]] : [])));
  }

  /** A section's first text is how the workspace opened, and no change. */
  save(name: Section, text: string, outlineJson: string): void {
    const isChange = name in this.gists && text !== this.sections[name];
    this.note(name, text, outlineJson);
    if (isChange) this.write([name]);
  }

  /** Also what has failed before. */
  saveAll(): void {
    this.files.forgetTroubles();
    this.write(SECTIONS);
  }

  private write(names: readonly Section[]): void {
    if (this.isGuest) return;
    // What did not fit is tried again, but not for each key that is pressed.
    const again = [...this.unwritten].filter(
      (name) => name !== 'tables' || names.some((own) => own !== 'desk'),
    );
    for (const name of [...names, ...again]) this.changed.add(name);
    this.writing ??= this.writeChanges();
    this.report();
  }

  private async writeChanges(): Promise<void> {
    // Changes that come together are written together.
    await Promise.resolve();
    while (this.changed.size > 0) {
      const names = this.head ? [...this.changed] : [...SECTIONS];
      this.changed.clear();
      const { sources } = this;
      await this.writeWhatFits(names);
      if (names.includes('tables') && !this.unwritten.has('tables')) this.copyLater(sources);
    }
    this.writing = undefined;
    leaveNote(undefined);
    this.report();
  }

  /** In a queue of its own, so that what is typed meanwhile does not wait for a large file. */
  private copyLater(sources: Source[]): void {
    const copying = Promise.resolve(this.copying).then(async () => {
      for (const source of sources) await this.files.copy(source);
      if (this.copying === copying) this.copying = undefined;
      this.report();
    });
    this.copying = copying;
  }

  /** Tries all at once, then without new files, and then without the tables. */
  private async writeWhatFits(names: Section[]): Promise<void> {
    const light = names.filter((name) => name !== 'tables');
    const attempts = light.length === names.length ? [names] : [names, names, light];
    for (const name of names) this.unwritten.add(name);
    for (const [index, attempt] of attempts.filter((attempt) => attempt.length > 0).entries()) {
      try {
        await this.commit(attempt, index === 0);
        for (const name of attempt) this.unwritten.delete(name);
        break;
      } catch (error) {
        if (error instanceof Conflict) return this.goOnAsCopy();
        this.trouble = `${troubleOf(error)}, so your latest work is in this tab only. Export the workspace to keep it.`;
      }
    }
    if (this.unwritten.size === 0) this.trouble = undefined;
  }

  private goOnAsCopy(): void {
    this.leaveStored();
    this.changed.add('tables');
    this.listener?.onNotice(
      'Another tab has changed or deleted this workspace, so this tab goes on in a copy.',
    );
  }

  private async commit(names: Section[], takesSmallFiles: boolean): Promise<void> {
    const sections = pick(this.sections, names);
    const gists = Object.fromEntries(
      Object.keys(sections).map((name) => [name, this.gists[name as Section] ?? '']),
    );
    const contents = 'tables' in sections ? await this.manifest(takesSmallFiles) : undefined;
    const id = this.id ?? randomKey();
    const revision = `${this.writer} ${randomKey()}`;
    const head = await write({ id, basis: this.head?.revision, revision, gists, sections, contents });
    if (!this.head) {
      if (this.listener) remember('sessionStorage', 'workspace', id);
      this.release = await claim(id);
    }
    this.head = head;
  }

  private async manifest(takesSmallFiles: boolean): Promise<Change['contents']> {
    const pieces = [...this.pieces].map(([id, blob]) => ({ id, key: keyOf(blob), blob }));
    const files = await this.files.prepare(this.sources, takesSmallFiles);
    const blobs: Blobs = new Map([...files.blobs, ...pieces.map(({ key, blob }) => [key, blob] as const)]);
    return { manifest: { files: files.entries, pieces: pieces.map(({ id, key }) => ({ id, key })) }, blobs };
  }

  get status(): Status {
    const unkept = this.sources.flatMap((source) => this.files.troubleWith(source) ?? []);
    const troubles = [...new Set(this.trouble ? [this.trouble, ...unkept] : unkept)];
    const name = this.head ? nameOf(this.head) : 'New workspace';
    return { name, state: this.state(unkept.length > 0), troubles };
  }

  private report(): void {
    const { status } = this;
    for (const trouble of status.troubles) if (!this.told.has(trouble)) this.listener?.onNotice(trouble);
    this.told = new Set(status.troubles);
    this.listener?.onStatus(status);
  }

  private state(lacksFiles: boolean): Status['state'] {
    if (this.trouble) return 'failed';
    if (this.writing ?? this.copying) return 'saving';
    if (lacksFiles) return 'partly';
    return this.head ? 'saved' : 'untouched';
  }
}
