// The functions that the modules import: a clock, the files, and a place for last words.

// Only workers have it, so the DOM's types leave it out.
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

let panic: string | undefined;

/** Milliseconds since 1970. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

/** Fills `buffer` from `offset` on. What it throws is the text of an I/O error. */
export function readBlob(blob: Blob, offset: number, buffer: Uint8Array): void {
  let bytes: ArrayBuffer;
  try {
    bytes = new FileReaderSync().readAsArrayBuffer(blob.slice(offset, offset + buffer.length));
  } catch (cause) {
    throw new Error('the file was changed, moved or deleted after it was added; add it again', { cause });
  }
  if (bytes.byteLength < buffer.length) throw new Error('the file ends too early');
  buffer.set(new Uint8Array(bytes));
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
