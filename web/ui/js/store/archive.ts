// A workspace as one file: two lines, an index, and the blobs one after another. No blob is held in memory whole.
import { saveAs } from '../download.ts';
import { checksum, wholeFingerprint } from './checksum.ts';
import { FORMAT, isListOf, isRecord, isSections, randomKey, type Sections, SIGNATURE } from './format.ts';
import type { HeldFile } from './files.ts';
import type { Contents } from './workspace.ts';

const LONGEST_PREAMBLE = 64;

interface Stretch {
  id: number;
  bytes: number;
  checksum: number;
}

interface Index {
  sections: Sections;
  files: Stretch[];
  pieces: Stretch[];
  /** The files that were not at hand, and have to be dropped again. */
  absent: { id: number; fingerprint: string }[];
}

function isIndex(value: unknown): value is Index {
  return (
    isRecord(value) &&
    isSections(value.sections) &&
    isListOf(value.absent, { id: 'number', fingerprint: 'string' }) &&
    [value.files, value.pieces].every((list) =>
      isListOf(list, { id: 'number', bytes: 'number', checksum: 'number' }),
    )
  );
}

export async function pack({ sections, files, pieces }: Contents): Promise<Blob> {
  const index: Index = { sections, files: [], pieces: [], absent: [] };
  const blobs: Blob[] = [];
  const add = async (list: Stretch[], id: number, blob: Blob): Promise<void> => {
    const sum = await checksum(blob).catch((cause: unknown) => {
      throw new Error('one of its files was changed, moved or deleted after it was added', { cause });
    });
    list.push({ id, bytes: blob.size, checksum: sum });
    blobs.push(blob);
  };
  for (const { id, blob, fingerprint = '' } of files) {
    if (blob) await add(index.files, id, blob);
    else index.absent.push({ id, fingerprint });
  }
  for (const [id, piece] of pieces) await add(index.pieces, id, piece);
  const text = new Blob([JSON.stringify(index)]);
  const preamble = `${SIGNATURE}${FORMAT}\n${text.size} ${await checksum(text)}\n`;
  return new Blob([preamble, text, ...blobs], { type: 'application/octet-stream' });
}

/** Checks every byte before it gives anything. What it throws ends a sentence on the file. */
export async function unpack(file: Blob): Promise<Contents> {
  const start = await file.slice(0, LONGEST_PREAMBLE).text();
  const [, version, rest = ''] = new RegExp(`^${SIGNATURE}(\\d+)\n(.*)`, 's').exec(start) ?? [];
  if (version === undefined) throw new Error('it is not a workspace that planlab exported');
  if (Number(version) > FORMAT) throw new Error('it was exported by a newer version of planlab');
  const [line, bytes, sum] = /^(\d+) (\d+)\n/.exec(rest) ?? [];
  if (line === undefined) throw new Error('it is damaged');

  let offset = start.indexOf('\n') + 1 + line.length;
  const take = async (stretch: Omit<Stretch, 'id'>): Promise<Blob> => {
    const blob = file.slice(offset, (offset += stretch.bytes));
    if (offset > file.size) throw new Error('it is cut off');
    if ((await checksum(blob)) !== stretch.checksum) throw new Error('it is damaged');
    return blob;
  };
  const index = await new Response(await take({ bytes: Number(bytes), checksum: Number(sum) })).json().then(
    (value: unknown) => value,
    () => undefined,
  );
  if (!isIndex(index)) throw new Error('it is damaged');

  const files: HeldFile[] = index.absent.map(({ id, fingerprint }) => ({
    id,
    key: randomKey(),
    fingerprint,
  }));
  for (const stretch of index.files) {
    const fingerprint = wholeFingerprint(stretch.bytes, stretch.checksum);
    files.push({ id: stretch.id, key: randomKey(), fingerprint, blob: await take(stretch) });
  }
  const pieces = new Map<number, Blob>();
  // These are copied, since they must outlast the file.
  for (const stretch of index.pieces)
    pieces.set(stretch.id, new Blob([await (await take(stretch)).arrayBuffer()]));
  if (offset < file.size) throw new Error('it is damaged');
  return { sections: index.sections, files, pieces };
}

export function download(archive: Blob): void {
  saveAs(archive, `workspace-${new Date().toLocaleDateString('sv')}.planlab`);
}
