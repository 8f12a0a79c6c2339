// The figures that the suites of queries have in common. Each is printed, and given for the summary.
import { megabytes, round } from './stage.ts';
import { geometricMeans, type Pair, ratio } from './timing.ts';

export function reportRatios(times: Map<string, Pair>) {
  const [name, worst] = [...times].reduce((a, b) => (ratio(b[1]) > ratio(a[1]) ? b : a));
  console.log(`The worst ratio is ${ratio(worst).toFixed(2)}, for ${name}.`);
  return {
    geomean_ratio: round(ratio(geometricMeans([...times.values()]))),
    worst_ratio: round(ratio(worst)),
    worst_query: name,
  };
}

export function reportMemory(bytes: Pair) {
  console.log(
    `Peak WebAssembly memory: ${megabytes(bytes.ours)}, against ${megabytes(bytes.theirs)}.`,
    `The ratio is ${ratio(bytes).toFixed(2)}.`,
  );
  return {
    memory_ratio: round(ratio(bytes)),
    peak_wasm_bytes: bytes.ours,
    peer_peak_wasm_bytes: bytes.theirs,
  };
}
