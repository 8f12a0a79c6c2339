// Telling whether bytes are the same as before, without holding them all in memory.

const CHUNK_BYTES = 2 << 20;
const SAMPLE_BYTES = 32 << 10;
let table: Int32Array | undefined;

function remainders(): Int32Array {
  return Int32Array.from({ length: 256 }, (_, remainder) => {
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
    return remainder;
  });
}

function advance(crc: number, bytes: Uint8Array): number {
  const steps = (table ??= remainders());
  for (let index = 0; index < bytes.length; index++) crc = steps[(crc ^ bytes[index]!) & 255]! ^ (crc >>> 8);
  return crc;
}

/** The CRC-32 of gzip. Pages on plain http have no `crypto.subtle`, which also takes no streams. */
export async function checksum(blob: Blob): Promise<number> {
  let crc = -1;
  for (let start = 0; start < blob.size; start += CHUNK_BYTES) {
    crc = advance(crc, new Uint8Array(await blob.slice(start, start + CHUNK_BYTES).arrayBuffer()));
  }
  return ~crc >>> 0;
}

export function wholeFingerprint(bytes: number, sum: number): string {
  return `whole ${bytes} ${sum}`;
}

/** Short of the whole file, it goes by the start, the middle, the end and the time of the last change. */
export async function fingerprint(file: Blob, isWhole: boolean): Promise<string> {
  if (isWhole || !(file instanceof File)) return wholeFingerprint(file.size, await checksum(file));
  const starts = [0, Math.floor(file.size / 2), Math.max(0, file.size - SAMPLE_BYTES)];
  const samples = new Blob(starts.map((start) => file.slice(start, start + SAMPLE_BYTES)));
  return `sampled ${file.size} ${await checksum(samples)} ${file.lastModified}`;
}

export async function hasFingerprint(file: Blob, known: string): Promise<boolean> {
  const [kind, size] = known.split(' ');
  return Number(size) === file.size && (await fingerprint(file, kind === 'whole')) === known;
}
