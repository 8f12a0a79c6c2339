// The worker's message loop: it runs the engine in slices, and lets messages in between them.
import init, { Engine } from 'planlab-worker';
import { forgetBlocks } from './blocks.ts';
import { compile } from './compile.ts';
import { takeIsWaiting } from './download.ts';
import { help } from './helper.ts';
import { takePanic } from './host.ts';
import { receiveLater } from './later.ts';
import {
  type CallMessage,
  type HelperStart,
  isHelperStart,
  isLaterMessage,
  type LaterMessage,
  messageOf,
  READY,
  type SnapshotMessage,
  type StartMessage,
  trapped,
} from './messages.ts';
import { openPool, takeIsAwaitingMail } from './pool.ts';
import { causeOf, Turns } from './turns.ts';

/** The rest between turns while a call only waits for a download. */
const DOWNLOAD_WAIT_MS = 25;
/** A helper's letter ends this rest at once. It is only for the query's time limit. */
const MAIL_WAIT_MS = 100;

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

function serve(engine: Engine, module: WebAssembly.Module, memory: WebAssembly.Memory): void {
  const turns = new Turns(() => advance(() => engine.work()));
  openPool(module, turns);

  /** Runs `action`, which tells whether work may be left, and passes on the events that it caused. */
  function advance(action: () => boolean): void {
    try {
      const more = action();
      report(engine);
      const [awaitsDownload, awaitsMail] = [takeIsWaiting(), takeIsAwaitingMail()];
      if (!more) forgetBlocks();
      else if (awaitsDownload) turns.after(DOWNLOAD_WAIT_MS);
      else if (awaitsMail) turns.after(MAIL_WAIT_MS);
      else turns.soon();
    } catch (error) {
      postMessage(trapped(`The engine ${causeOf(error, memory)}`));
      close();
    }
  }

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

onmessage = async ({ data }: MessageEvent<StartMessage | HelperStart>) => {
  if (isHelperStart(data)) return help(data);
  try {
    const module = typeof data === 'string' ? await compileEngine(data) : data;
    const { memory } = await init({ module_or_path: module });
    serve(new Engine(), module, memory);
  } catch (error) {
    postMessage(trapped(`The engine could not be loaded: ${takePanic() ?? messageOf(error)}`));
  }
};
