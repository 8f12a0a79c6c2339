// The engine's end of its helpers: further workers of the same script and module, which run minor fragments.
import { enclose, keepEnvelope } from './envelopes.ts';
import { linkedLater } from './later.ts';
import type { FromHelper, HelperStart, ToHelper } from './messages.ts';
import type { Turns } from './turns.ts';

const MOST_AUTOMATIC_WORKERS = 4;

const helpers = new Map<number, Worker>();
const letters: Uint8Array[] = [];
const deaths: string[] = [];
let engine: WebAssembly.Module | undefined;
let turns: Turns | undefined;
let isAwaitingMail = false;

export function openPool(module: WebAssembly.Module, ofEngine: Turns): void {
  engine = module;
  turns = ofEngine;
}

export function automaticWorkers(): number {
  return Math.min(navigator.hardwareConcurrency || 1, MOST_AUTOMATIC_WORKERS);
}

function post(helper: number, message: ToHelper, transfer: Transferable[] = []): void {
  helpers.get(helper)?.postMessage(message, transfer);
}

function noteDeath(helper: number, cause: string): void {
  stopHelper(helper);
  deaths.push(`${helper} ${cause}`);
  turns?.soon();
}

export function startHelper(helper: number): void {
  if (!engine || typeof Worker === 'undefined') {
    return noteDeath(helper, 'this browser cannot start it, so SET exec.workers = 1');
  }
  const worker = new Worker(location.href, { type: 'module', name: `planlab helper ${helper}` });
  const die = (cause: string): void => {
    if (helpers.get(helper) === worker) noteDeath(helper, cause);
  };
  worker.onmessage = ({ data }: MessageEvent<FromHelper>) => {
    if (data instanceof Uint8Array) {
      letters.push(data);
      turns?.now();
    } else if ('died' in data) die(data.died);
    // A worker that is ended sends no event, but its lock is let go.
    else void navigator.locks.request(data.holds, () => die('it ended without a word'));
  };
  worker.onerror = (event) => {
    event.preventDefault();
    die(event.message ? `it stopped (${event.message})` : 'its script did not arrive');
  };
  worker.postMessage({ helper, engine } satisfies HelperStart);
  const others = [...helpers.keys()];
  helpers.set(helper, worker);
  for (const other of others) {
    const { port1, port2 } = new MessageChannel();
    post(helper, { peer: other, port: port1 }, [port1]);
    post(other, { peer: helper, port: port2 }, [port2]);
  }
}

export function stopHelper(helper: number): void {
  helpers.get(helper)?.terminate();
  helpers.delete(helper);
}

/** The reader of Parquet goes with them. */
export function shareFiles(helper: number, key: number, files: Blob[]): void {
  post(helper, { key, files, later: linkedLater() });
}

export function sendLetter(helper: number, letter: Uint8Array): void {
  const own = enclose(letter);
  post(helper, own, [own.buffer]);
}

export function takeLetter(): Uint8Array | undefined {
  const letter = letters.shift();
  if (letter) keepEnvelope(letter);
  return letter;
}

/** The helper's number, a space, and the cause. */
export function takeDeath(): string | undefined {
  return deaths.shift();
}

export function awaitMail(): void {
  isAwaitingMail = true;
}

/** Whether the engine's last turn ended in waiting for its helpers. */
export function takeIsAwaitingMail(): boolean {
  const wasAwaiting = isAwaitingMail;
  isAwaitingMail = false;
  return wasAwaiting && letters.length + deaths.length === 0;
}
