// Reading files in whole blocks. A read is a call to another process, which costs as much as some hundred kilobytes,
// and Parquet's indexes, dictionaries and column chunks are mostly far smaller.

// Only workers have it, so the DOM's types leave it out.
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const BLOCK_BYTES = 128 << 10;
const MOST_BLOCKS = 128;
/** A longer read gains little, and would push the small ones' blocks out. */
const LONGEST_BLOCKED_READ = 8 * BLOCK_BYTES;

interface Block {
  file: Blob;
  start: number;
  bytes: Uint8Array;
}

/** The one that was used last comes last. */
let blocks: Block[] = [];

function read(file: Blob, start: number, end: number): Uint8Array {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, end)));
  } catch (cause) {
    throw new Error('the file was changed, moved or deleted after it was added; add it again', { cause });
  }
}

function take(file: Blob, start: number): Block | undefined {
  const at = blocks.findIndex((block) => block.start === start && block.file === file);
  return at < 0 ? undefined : blocks.splice(at, 1)[0];
}

/** The blocks that a range lies in. From the first that is missing, they are read in one go. */
function blocksOf(file: Blob, offset: number, end: number): Block[] {
  const needed: Block[] = [];
  let fresh: Uint8Array | undefined;
  for (let start = offset - (offset % BLOCK_BYTES); start < end; start += BLOCK_BYTES) {
    const kept = take(file, start);
    if (!kept) fresh ??= read(file, start, Math.ceil(end / BLOCK_BYTES) * BLOCK_BYTES);
    needed.push(kept ?? { file, start, bytes: fresh?.subarray(0, BLOCK_BYTES) ?? new Uint8Array() });
    fresh = fresh?.subarray(BLOCK_BYTES);
  }
  blocks = [...blocks, ...needed].slice(-MOST_BLOCKS);
  return needed;
}

/** Fills `buffer` from `offset` on. What it throws is the text of an I/O error. */
export function readBlob(file: Blob, offset: number, buffer: Uint8Array): void {
  const end = offset + buffer.length;
  const parts =
    buffer.length > LONGEST_BLOCKED_READ
      ? [{ start: offset, bytes: read(file, offset, end) }]
      : blocksOf(file, offset, end);
  let filled = 0;
  for (const { start, bytes } of parts) {
    const wanted = bytes.subarray(Math.max(offset - start, 0), end - start);
    buffer.set(wanted, filled);
    filled += wanted.length;
  }
  if (filled < buffer.length) throw new Error('the file ends too early');
}

/** Between calls nothing is kept, so that a file that has changed is noticed. */
export function forgetBlocks(): void {
  blocks = [];
}
