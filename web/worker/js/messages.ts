// The page posts the engine, then calls. The worker posts back what it compiled, then events as JSON text.

/** The engine's URL, or the module that an earlier worker made of it. */
export type StartMessage = string | WebAssembly.Module;

export interface AttachedFile {
  id: number;
  file: Blob;
}

export interface CallMessage {
  callJson: string;
  files: AttachedFile[];
}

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
