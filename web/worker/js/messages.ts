// The page posts the compiled engine, then calls. The worker posts back events, as JSON text.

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
