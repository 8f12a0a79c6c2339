// The buffers that letters travel in. A fresh one faults in each of its pages, so those that arrive are sent on again.
const ENVELOPE_BYTES = 1 << 20;
const SHORTEST_ENCLOSED = 64 << 10;
const MOST_SPARE = 8;

const spare: ArrayBuffer[] = [];

/** A copy whose buffer can be transferred, of a letter that lies in the module's memory. */
export function enclose(letter: Uint8Array): Uint8Array<ArrayBuffer> {
  if (letter.length < SHORTEST_ENCLOSED || letter.length > ENVELOPE_BYTES) return letter.slice();
  const copy = new Uint8Array(spare.pop() ?? new ArrayBuffer(ENVELOPE_BYTES), 0, letter.length);
  copy.set(letter);
  return copy;
}

/** For a letter that the module copies before it sends another. */
export function keepEnvelope({ buffer }: Uint8Array): void {
  if (buffer.byteLength === ENVELOPE_BYTES && spare.length < MOST_SPARE) spare.push(buffer as ArrayBuffer);
}
