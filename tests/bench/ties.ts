// Compares answers where ORDER BY leaves ties, which an engine may order, and cut at a LIMIT, as it likes.
import type { Row } from '../worker/harness.ts';
import { difference, type Expected } from './compare.ts';

const FINAL_LIMIT = /\blimit\s+\d+$/i;

function endsInOrderBy(sql: string): boolean {
  let outermost = sql;
  while (/\([^()]*\)/.test(outermost)) outermost = outermost.replace(/\([^()]*\)/g, ' ');
  return /\border\s+by\b/i.test(outermost);
}

/** The query without its LIMIT, and with ties broken by every column: upwards, and exactly the other way. */
export function withTiesBroken(sql: string, columns: number): [string, string] {
  const query = sql.replace(/[\s;]+$/, '').replace(FINAL_LIMIT, '');
  const sorted = (direction: string) => {
    const keys = Array.from({ length: columns }, (_, index) => `${index + 1} ${direction}`);
    return `${query}\n${endsInOrderBy(query) ? ',' : 'ORDER BY'} ${keys.join(', ')}`;
  };
  return [sorted('ASC NULLS LAST'), sorted('DESC NULLS FIRST')];
}

/**
 * Cuts the answers of `withTiesBroken` into runs of tied rows. Each run is reversed in the second, so one ends
 * where both have had the same rows. That needs no sort key, which the answer may not even show.
 */
export function tiedRuns(upwards: Expected[][], downwards: Expected[][]): Expected[][][] {
  const runs: Expected[][][] = [];
  const surplus = new Map<string, number>();
  const count = (row: Expected[] | undefined, by: number) => {
    const key = JSON.stringify(row);
    const total = (surplus.get(key) ?? 0) + by;
    if (total === 0) surplus.delete(key);
    else surplus.set(key, total);
  };
  let start = 0;
  for (const [index, row] of upwards.entries()) {
    count(row, 1);
    count(downwards[index], -1);
    if (surplus.size > 0) continue;
    runs.push(upwards.slice(start, index + 1));
    start = index + 1;
  }
  if (start !== downwards.length || start !== upwards.length)
    throw new Error('the reference gave different rows for two orders');
  return runs;
}

/** Describes the first row that is not one of the run in whose place it stands. The LIMIT may cut the last run. */
export function differenceBeyondTies(ours: Row[], runs: Expected[][][]): string | undefined {
  const later = runs.values();
  let unmatched: Expected[][] = [];
  for (const [index, row] of ours.entries()) {
    if (unmatched.length === 0) unmatched = [...(later.next().value ?? [])];
    const twin = unmatched.findIndex((expected) => difference([row], [expected]) === undefined);
    if (twin < 0)
      return `row ${index + 1} is ${JSON.stringify(row)}, but should be like ${JSON.stringify(unmatched[0])}`;
    unmatched.splice(twin, 1);
  }
  return undefined;
}

/** Like `difference`. Only if the answers differ is the reference asked which of its rows tie. */
export async function differenceInMeaning(
  sql: string,
  ours: Row[],
  theirs: Expected[][],
  ask: (sql: string) => Promise<Expected[][]>,
): Promise<string | undefined> {
  const fault = difference(ours, theirs);
  if (fault === undefined || ours.length !== theirs.length) return fault;
  const [upwards, downwards] = withTiesBroken(sql, theirs[0]?.length ?? 0);
  return differenceBeyondTies(ours, tiedRuns(await ask(upwards), await ask(downwards)));
}
