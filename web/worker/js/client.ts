// The page's end of the worker.
import scriptUrl from 'planlab-worker/script';
import wasmUrl from 'planlab-worker/wasm';
import {
  type AttachedFile,
  type CallMessage,
  isLaterMessage,
  isSnapshotMessage,
  isTrapped,
  type LaterMessage,
  READY,
  type SnapshotMessage,
  type StartMessage,
  trapped,
} from './messages.ts';

export interface EngineWorker {
  /** Sends a call, after attaching the files that it needs. Calls wait until the worker is ready. */
  send(callJson: string, files?: AttachedFile[]): void;
  /** Stops the worker at once. No event follows. */
  terminate(): void;
}

/** What the first worker compiled, kept so that a restart downloads nothing big. */
let compiled: WebAssembly.Module | undefined;
let later: WebAssembly.Module | undefined;

let latestWorker: { post(message: LaterMessage): void } | undefined;

/** Has the engine download its later module, before a call needs it. */
export function preloadLater(): void {
  latestWorker?.post({ later });
}

/** The rows that statements wrote, which outlive the worker. A browser may keep large blobs on disk. */
export const savedRows = new Map<number, Blob>();

function updateSnapshot(message: SnapshotMessage): void {
  if ('saved' in message) savedRows.set(message.saved.id, message.saved.file);
  else for (const id of message.released) savedRows.delete(id);
}

let exported: Blob | undefined;

/** The file of the export that has just ended. */
export function takeExport(): Blob | undefined {
  const file = exported;
  exported = undefined;
  return file;
}

/** Starts an engine. However it dies, its last event is one `Trapped`. */
export function startWorker(onEvent: (eventJson: string) => void): EngineWorker {
  const worker = new Worker(scriptUrl, { type: 'module', name: 'planlab engine' });
  let waiting: (CallMessage | LaterMessage)[] | undefined = later ? [{ later }] : [];
  let ended = false;
  let isFirstCall = true;

  function terminate(): void {
    ended = true;
    worker.terminate();
  }

  function deliver(eventJson: string): void {
    if (ended) return;
    if (isTrapped(eventJson)) terminate();
    if (eventJson === READY) {
      for (const message of waiting ?? []) worker.postMessage(message);
      waiting = undefined;
    }
    onEvent(eventJson);
  }

  function send(callJson: string, files: AttachedFile[] = []): void {
    const rows = isFirstCall ? [...savedRows].map(([id, file]) => ({ id, file })) : [];
    isFirstCall = false;
    post({ callJson, files, savedRows: rows });
  }

  function post(message: CallMessage | LaterMessage): void {
    if (waiting) waiting.push(message);
    else worker.postMessage(message);
  }

  worker.onmessage = ({
    data,
  }: MessageEvent<string | Blob | WebAssembly.Module | LaterMessage | SnapshotMessage>) => {
    if (typeof data === 'string') deliver(data);
    else if (data instanceof Blob) exported = data;
    else if (isLaterMessage(data)) later = data.later;
    else if (!isSnapshotMessage(data)) compiled = data;
    else if (!ended) updateSnapshot(data);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    // A script that does not load gives a bare event.
    deliver(trapped(event.message || `The engine could not be loaded: ${scriptUrl} did not arrive.`));
  };
  worker.postMessage((compiled ?? wasmUrl) satisfies StartMessage);
  latestWorker = { post };
  return { send, terminate };
}
