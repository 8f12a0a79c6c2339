// A helper's message loop. Letters for the engine go to the worker that started it, and the others straight to their helper.
import init, { Helper } from 'planlab-worker';
import { forgetBlocks } from './blocks.ts';
import { enclose, keepEnvelope } from './envelopes.ts';
import { linkLater } from './later.ts';
import { type FromHelper, type HelperStart, messageOf, type ToHelper } from './messages.ts';
import { causeOf, Turns } from './turns.ts';

const peers = new Map<number, MessagePort>();

function tellEngine(message: FromHelper, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

function die(cause: string): void {
  tellEngine({ died: `it ${cause.replace(/\.$/, '')}` });
  close();
}

export function postLetter(worker: number, letter: Uint8Array): void {
  const own = enclose(letter);
  if (worker === 0) tellEngine(own, [own.buffer]);
  else peers.get(worker)?.postMessage(own, [own.buffer]);
}

/** Holds a lock for as long as it lives, so that the engine learns of its end. A page without HTTPS has no locks. */
function holdLock(): void {
  if (!('locks' in navigator)) return;
  const name = `planlab helper ${crypto.randomUUID()}`;
  void navigator.locks.request(name, () => {
    tellEngine({ holds: name });
    return new Promise(() => {});
  });
}

/** Gives the function that takes its messages. */
function serve(helper: Helper, memory: WebAssembly.Memory): (message: ToHelper) => void {
  function guarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      die(causeOf(error, memory));
    }
  }

  const turns = new Turns(() =>
    guarded(() => {
      if (helper.work()) turns.soon();
      else if (!helper.hasJob()) forgetBlocks();
    }),
  );

  return function take(message: ToHelper): void {
    guarded(() => {
      if (message instanceof Uint8Array) {
        helper.receive(message);
        keepEnvelope(message);
        turns.now();
      } else if ('files' in message) {
        if (message.later) linkLater(message.later);
        helper.attach(message.key, message.files);
      } else {
        peers.get(message.peer)?.close();
        peers.set(message.peer, message.port);
        message.port.onmessage = ({ data }: MessageEvent<Uint8Array>) => take(data);
      }
    });
  };
}

export async function help({ helper, engine }: HelperStart): Promise<void> {
  holdLock();
  const early: ToHelper[] = [];
  onmessage = ({ data }: MessageEvent<ToHelper>) => early.push(data);
  try {
    const { memory } = await init({ module_or_path: engine });
    const take = serve(new Helper(helper), memory);
    onmessage = ({ data }: MessageEvent<ToHelper>) => take(data);
    for (const message of early.splice(0)) take(message);
  } catch (error) {
    die(`could not be loaded (${messageOf(error)})`);
  }
}
