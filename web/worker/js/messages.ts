// The page posts the engine, then calls. The worker posts back what it compiled, then events as JSON text,
// and between them the rows that statements wrote and each exported file, as a Blob.

/** The engine's URL, or the module that an earlier worker made of it. */
export type StartMessage = string | WebAssembly.Module;

export interface AttachedFile {
  id: number;
  file: Blob;
}

export interface CallMessage {
  callJson: string;
  files: AttachedFile[];
  /** With a worker's first call: what earlier workers saved. */
  savedRows?: AttachedFile[];
}

/** Rows for the page to hold, or the ids of those that no table has any more. */
export type SnapshotMessage = { saved: AttachedFile } | { released: number[] };

export function isSnapshotMessage(message: object): message is SnapshotMessage {
  return 'saved' in message || 'released' in message;
}

/** The engine's later module, for the other side to keep. Without one, it asks the worker to download it. */
export interface LaterMessage {
  later: WebAssembly.Module | undefined;
}

export function isLaterMessage(message: object): message is LaterMessage {
  return 'later' in message;
}

/** What the engine's worker posts first to a helper that it starts. */
export interface HelperStart {
  helper: number;
  engine: WebAssembly.Module;
}

export function isHelperStart(message: StartMessage | HelperStart): message is HelperStart {
  return typeof message === 'object' && 'helper' in message;
}

/** A letter, the files of a table, or the way to another helper. */
export type ToHelper =
  | Uint8Array
  | { key: number; files: Blob[]; later: WebAssembly.Module | undefined }
  | { peer: number; port: MessagePort };

/** A letter, the cause of its death, or the name of the lock that it holds while it lives. */
export type FromHelper = Uint8Array | { died: string } | { holds: string };

export const READY = JSON.stringify('Ready');

export function trapped(message: string): string {
  return JSON.stringify({ Trapped: { message } });
}

export function isTrapped(eventJson: string): boolean {
  return eventJson.startsWith('{"Trapped":');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
