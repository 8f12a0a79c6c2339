// The functions that the modules import: a clock, the files, and a place for last words.

export { readBlob } from './blocks.ts';

/** Asking for it takes as long as reading the clock. */
const TIME_ORIGIN = performance.timeOrigin;

let panic: string | undefined;

/** Milliseconds since 1970. */
export function now(): number {
  return TIME_ORIGIN + performance.now();
}

export function notePanic(message: string): void {
  panic = message;
}

/** The message of the panic that came before a trap, if one did. It is given once. */
export function takePanic(): string | undefined {
  const message = panic;
  panic = undefined;
  return message;
}
