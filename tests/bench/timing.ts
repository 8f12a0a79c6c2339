// Paired measurements, and their statistics.

export interface Pair {
  ours: number;
  theirs: number;
}

export const ratio = ({ ours, theirs }: Pair): number => ours / theirs;

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function geometricMeans(pairs: Pair[]): Pair {
  const mean = (side: keyof Pair) =>
    Math.exp(pairs.reduce((sum, pair) => sum + Math.log(pair[side]), 0) / pairs.length);
  return { ours: mean('ours'), theirs: mean('theirs') };
}

/** The median of each side. They take turns, and turns at going first, so that noise hits both. */
export async function race(runs: number, measure: (side: keyof Pair) => Promise<number>): Promise<Pair> {
  const times = { ours: [] as number[], theirs: [] as number[] };
  const order: (keyof Pair)[] = ['ours', 'theirs'];
  for (let run = 0; run < runs; run++) {
    for (const side of order) times[side].push(await measure(side));
    order.reverse();
  }
  return { ours: median(times.ours), theirs: median(times.theirs) };
}
