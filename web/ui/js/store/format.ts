// Version 1 of what the browser's storage holds. docs/workspace.md describes it.

export const FORMAT = 1;
/** The first line of an exported workspace, up to its version. */
export const SIGNATURE = 'planlab workspace ';

/** The parts of a workspace, which are written as they change. Each is JSON that the Rust side owns. */
export const SECTIONS = ['tables', 'desk', 'history'] as const;
export type Section = (typeof SECTIONS)[number];
export type Sections = Partial<Record<Section, string>>;

export interface FileEntry {
  id: number;
  /** Of its blob, which is missing if the file was not kept. */
  key: string;
  /** Tells the file when it is dropped again. */
  fingerprint?: string;
}

/** The blobs that the tables section refers to. */
export interface Manifest {
  files: FileEntry[];
  pieces: { id: number; key: string }[];
}

export interface Head extends Manifest {
  id: string;
  format: typeof FORMAT;
  /** The 2 of "Workspace 2". */
  number: number;
  /** Milliseconds since 1970. */
  savedAt: number;
  /** New with each write. A tab writes only over the revision that it knows. */
  revision: string;
  /** A few words on each section, for the list of workspaces. */
  gists: Sections;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

export function isListOf(value: unknown, fields: Record<string, 'number' | 'string'>): boolean {
  return Array.isArray(value) && value.every((item) => hasFields(item, fields));
}

export function isSections(value: unknown): value is Sections {
  return isRecord(value) && Object.values(value).every((text) => typeof text === 'string');
}

export function isHead(value: unknown): value is Head {
  return (
    hasFields(value, { id: 'string', number: 'number', savedAt: 'number', revision: 'string' }) &&
    value.format === FORMAT &&
    isSections(value.gists) &&
    [value.files, value.pieces].every((list) => isListOf(list, { id: 'number', key: 'string' }))
  );
}

/** Why something that is no `Head` cannot be read, as the end of a sentence. */
export function faultOf(value: unknown): string {
  const isNewer = hasFields(value, { format: 'number' }) && Number(value.format) > FORMAT;
  return isNewer ? 'was saved by a newer version of planlab' : 'is damaged';
}

export function keysOf({ files, pieces }: Manifest): string[] {
  return [...files, ...pieces].map(({ key }) => key);
}

/** Pages on plain http have no `crypto.randomUUID`. */
export function randomKey(): string {
  const words = crypto.getRandomValues(new Uint32Array(3));
  return Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('');
}

function hasFields(value: unknown, fields: Record<string, string>): value is Record<string, unknown> {
  return isRecord(value) && Object.entries(fields).every(([name, type]) => typeof value[name] === type);
}
