// Paired measurements, and their statistics.

export interface Pair {
  ours: number;
  theirs: number;
}

export const ratio = ({ ours, theirs }: Pair): number => ours / theirs;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export function geometricMeans(pairs: Pair[]): Pair {
  const mean = (side: keyof Pair) => geometricMean(pairs.map((pair) => pair[side]));
  return { ours: mean('ours'), theirs: mean('theirs') };
}

/** The median of each side. They take turns, and turns at going first, so that noise hits all. */
export async function inTurns<Side extends string>(
  sides: readonly Side[],
  runs: number,
  measure: (side: Side) => Promise<number>,
): Promise<Record<Side, number>> {
  const all = sides.map((side) => ({ side, times: [] as number[] }));
  for (let run = 0; run < runs; run++) {
    const first = run % all.length;
    for (const { side, times } of [...all.slice(first), ...all.slice(0, first)])
      times.push(await measure(side));
  }
  return Object.fromEntries(all.map(({ side, times }) => [side, median(times)])) as Record<Side, number>;
}

export function race(runs: number, measure: (side: keyof Pair) => Promise<number>): Promise<Pair> {
  return inTurns(['ours', 'theirs'], runs, measure);
}
