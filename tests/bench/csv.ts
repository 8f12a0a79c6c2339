// CSV import on planlab and on DuckDB-Wasm: `csv.ts FILE TENFOLD_FILE RUNS`, as scripts/bench calls it.
import { statSync } from 'node:fs';
import type { Browser } from '@playwright/test';
import { difference } from './compare.ts';
import { type Importer, openPeerImporter, openPlanlabImporter } from './engines.ts';
import { megabytes, PEER, printPairs, printRow, round, runBench } from './stage.ts';
import { type Pair, race, ratio } from './timing.ts';

/** Reads every column, so that no engine can have put off part of the import. */
const SUMMARY = `
  SELECT l_returnflag, l_linestatus, count(*), sum(l_orderkey), sum(l_partkey), sum(l_suppkey), sum(l_linenumber),
    sum(l_quantity), avg(l_extendedprice), avg(l_discount), avg(l_tax), min(l_shipdate), max(l_commitdate),
    max(l_receiptdate), min(l_shipinstruct), max(l_shipmode), sum(length(l_comment))
  FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2`;
/** The tenfold file takes long, and its times vary little. */
const MOST_TENFOLD_RUNS = 3;

const [file = '', tenfoldFile = '', runsText] = process.argv.slice(2);
const runs = Number(runsText);

interface Times {
  /** Of the first import in a page, with what that has to load and compile. */
  first: Pair;
  median: Pair;
}

async function timeImports(browser: Browser, origin: string, csv: string, runs: number): Promise<Times> {
  const ours = await openPlanlabImporter(browser, `${origin}/harness/`, csv);
  const theirs = await openPeerImporter(browser, `${origin}/peer/`, csv);
  const engines: Record<keyof Pair, Importer<unknown>> = { ours, theirs };
  const first = await race(1, (side) => engines[side].timeImport());
  const median = await race(runs, (side) => engines[side].timeImport());
  const fault = difference(await ours.answer(SUMMARY), await theirs.answer(SUMMARY));
  if (fault !== undefined) throw new Error(`the tables disagree: ${fault}`);
  await Promise.all([ours.close(), theirs.close()]);
  printPairs(megabytes(statSync(csv).size), median, first);
  return { first, median };
}

await runBench(`CSV import against ${PEER}, median of ${runs} runs`, async (browser, origin) => {
  printRow('ms', ['planlab', 'DuckDB', 'ratio', 'first', 'DuckDB', 'ratio']);
  const small = await timeImports(browser, origin, file, runs);
  const tenfold = await timeImports(browser, origin, tenfoldFile, Math.min(runs, MOST_TENFOLD_RUNS));
  console.log('\nBoth engines made the same tables.');
  return {
    csv_ratio: round(ratio(small.median)),
    first_csv_ratio: round(ratio(small.first)),
    tenfold_csv_ratio: round(ratio(tenfold.median)),
    tenfold_growth: round(tenfold.median.ours / small.median.ours),
    peer_tenfold_growth: round(tenfold.median.theirs / small.median.theirs),
    runs,
    peer: PEER,
  };
});
