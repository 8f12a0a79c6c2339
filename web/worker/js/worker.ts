// The worker's message loop: it runs the engine in slices, and lets messages in between them.
import init, { Engine } from 'planlab-worker';
import { forgetBlocks } from './blocks.ts';
import { compile } from './compile.ts';
import { takeIsWaiting } from './download.ts';
import { takePanic } from './host.ts';
import { receiveLater } from './later.ts';
import {
  type CallMessage,
  isLaterMessage,
  type LaterMessage,
  messageOf,
  READY,
  type SnapshotMessage,
  type StartMessage,
  trapped,
} from './messages.ts';

const MEGABYTE = 1 << 20;
/** The rest between turns while a call only waits for a download. */
const WAITING_MS = 25;

/** Says why the engine died. Rust aborts without a panic only when it cannot allocate. */
function causeOf(error: unknown, memory: WebAssembly.Memory): string {
  const message = messageOf(error);
  const panic = takePanic();
  if (panic !== undefined) return `The engine ${panic}`;
  if (/call stack|recursion/i.test(message))
    return 'The engine ran out of stack: the query is nested too deeply.';
  if (/unreachable/i.test(message)) {
    return `The engine ran out of memory while holding ${Math.round(memory.buffer.byteLength / MEGABYTE)} MB.`;
  }
  return `The engine stopped: ${message}`;
}

/** The start of the file that is being exported. A browser may keep blobs on disk. */
const exported: Blob[] = [];

function gatherExport(engine: Engine): void {
  for (let part = engine.takeExportPart(); part; part = engine.takeExportPart()) {
    if (part.endsWholeFile) postMessage(new Blob(exported));
    const bytes = part.intoBytes();
    if (bytes) exported.push(new Blob([bytes as Uint8Array<ArrayBuffer>]));
    else exported.length = 0;
  }
}

/** In this order, the page holds all the rows of the last workspace that it heard of, whenever the worker dies. */
function report(engine: Engine): void {
  for (let rows = engine.takeSavedRows(); rows; rows = engine.takeSavedRows()) {
    const { id } = rows;
    const file = new Blob([rows.intoBytes() as Uint8Array<ArrayBuffer>]);
    postMessage({ saved: { id, file } } satisfies SnapshotMessage);
  }
  gatherExport(engine);
  for (const event of engine.takeEvents()) postMessage(event);
  const released = [...engine.takeReleased()];
  if (released.length > 0) postMessage({ released } satisfies SnapshotMessage);
}

function serve(engine: Engine, memory: WebAssembly.Memory): void {
  // A timer would be held back by 4 ms or more each time; a channel is not.
  const turns = new MessageChannel();
  let turnIsQueued = false;

  /** Runs `action`, which tells whether work may be left, and passes on the events that it caused. */
  function advance(action: () => boolean): void {
    try {
      const more = action();
      report(engine);
      if (!more) forgetBlocks();
      if (more && !turnIsQueued) {
        turnIsQueued = true;
        if (takeIsWaiting()) setTimeout(() => turns.port2.postMessage(null), WAITING_MS);
        else turns.port2.postMessage(null);
      }
    } catch (error) {
      postMessage(trapped(causeOf(error, memory)));
      close();
    }
  }

  turns.port1.onmessage = () => {
    turnIsQueued = false;
    advance(() => engine.work());
  };
  onmessage = ({ data }: MessageEvent<CallMessage | LaterMessage>) =>
    advance(() => {
      if (isLaterMessage(data)) {
        receiveLater(data);
        return true;
      }
      for (const { id, file } of data.files) engine.attachFile(id, file);
      for (const { id, file } of data.savedRows ?? []) engine.attachSavedRows(id, file);
      engine.receive(data.callJson);
      return true;
    });
  postMessage(READY);
}

/** Runs here, so that neither the download nor the compiler waits for the page's busy thread. */
async function compileEngine(url: string): Promise<WebAssembly.Module> {
  const module = await compile(url);
  // The page keeps it for the next worker.
  postMessage(module);
  return module;
}

onmessage = async ({ data }: MessageEvent<StartMessage>) => {
  try {
    const { memory } = await init({
      module_or_path: typeof data === 'string' ? await compileEngine(data) : data,
    });
    serve(new Engine(), memory);
  } catch (error) {
    postMessage(trapped(`The engine could not be loaded: ${takePanic() ?? messageOf(error)}`));
  }
};
