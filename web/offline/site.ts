// This version of the site, and which URLs belong to it.
import { type Manifest, PAGE } from './contract.ts';

/** The build step defines it, so the script changes with any file, and browsers see an update. */
declare const MANIFEST: Manifest;

const manifest = MANIFEST;

export const VERSION = manifest.version;
export const DIGESTS = new Map(Object.entries(manifest.digests));
export const ROOT = new URL('.', location.href);

export function urlOf(file: string): string {
  return ROOT.href + encodeURI(file).replace(/[?#]/g, encodeURIComponent);
}

/** The path in the site's folder that a URL names, whatever its query and fragment. */
export function fileAt(url: string): string | undefined {
  if (!url.startsWith(ROOT.href)) return undefined;
  try {
    return decodeURIComponent(new URL(url).pathname.slice(ROOT.pathname.length)) || PAGE;
  } catch {
    return undefined;
  }
}

/** Whether esbuild named the file by its content, for this version or another. */
export function isHashed(file: string): boolean {
  return /^assets\/.+-[A-Z2-7]{8}\.[\w.]+$/.test(file);
}

/** Whether the file is a lesson that this version was not built with. */
export function isExtra(file: string): boolean {
  return file.startsWith('lessons/') && !DIGESTS.has(file);
}
