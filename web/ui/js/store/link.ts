// A workspace as the text of a link: its version, a full stop, and the exported workspace, deflated, in base64url.
import { pack, unpack } from './archive.ts';
import type { Contents } from './workspace.ts';

const VERSION = 1;
/** planlab makes links of a quarter of this. */
const MOST_CHARACTERS = 256_000;
const MOST_BYTES = 32 << 20;
const DAMAGED = 'it is damaged, or was cut short on its way';

export async function packLink(contents: Contents): Promise<string> {
  const deflated = (await pack(contents)).stream().pipeThrough(new CompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return `${VERSION}.${base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`;
}

/** What it throws ends a sentence on the link. */
export async function unpackLink(text: string): Promise<Contents> {
  if (text.length > MOST_CHARACTERS) throw new Error('it is longer than any link that planlab makes');
  const [, version, base64 = ''] = /^(\d+)\.(.*)$/s.exec(text) ?? [];
  if (Number(version) > VERSION) throw new Error('it was made by a newer version of planlab');
  if (Number(version) !== VERSION) throw new Error(DAMAGED);
  const archive = await inflate(base64).catch((cause: unknown) => {
    throw new Error(DAMAGED, { cause });
  });
  if (!archive) throw new Error(`it unpacks to more than ${MOST_BYTES >> 20} MB`);
  return unpack(archive);
}

/** Gives up on one that grows too large. */
async function inflate(base64: string): Promise<Blob | undefined> {
  const binary = atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
  const deflated = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]);
  const reader = deflated.stream().pipeThrough(new DecompressionStream('deflate')).getReader();
  const parts: BlobPart[] = [];
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.length;
    if (size > MOST_BYTES) return reader.cancel().then(() => undefined);
    parts.push(part.value);
  }
  return new Blob(parts);
}
