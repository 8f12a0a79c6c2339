// A folder of queries, one in each .sql file.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { filesIn } from './engines.ts';
import { ONLY } from './options.ts';

export interface Query {
  name: string;
  sql: string;
}

/** Those that `--only` picks, or else all. */
export function readQueries(folder: string): Query[] {
  const all = filesIn(folder, '.sql').map((file) => path.basename(file, '.sql'));
  if (all.length === 0) throw new Error(`${folder} has no .sql file`);
  return (ONLY?.map((stem) => stem.padStart(2, '0')) ?? all).map((stem) => {
    if (!all.includes(stem)) throw new Error(`${folder} has no ${stem}.sql`);
    return { name: `Q${stem}`, sql: readFileSync(path.join(folder, `${stem}.sql`), 'utf8') };
  });
}
