// Looking for a program on PATH.
import { existsSync } from 'node:fs';
import path from 'node:path';

/** The path of the first of `names` that is installed. */
export function findProgram(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return candidates.find((file) => existsSync(file));
}
