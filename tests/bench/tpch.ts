// TPC-H on planlab and on DuckDB-Wasm: `tpch.ts DATA SCALE RUNS`, as scripts/bench calls it.
import path from 'node:path';
import type { Browser } from '@playwright/test';
import { SITE_PATH } from '../worker/blank-page.ts';
import { ARGUMENTS, ONLY, TUNING } from './options.ts';
import { readQueries } from './queries.ts';
import { FOLDERS, megabytes, PEER, round, runBench } from './stage.ts';
import { gzipBytes, siteCode, visit } from './startup.ts';
import { race, ratio } from './timing.ts';
import { benchWarm } from './warm.ts';

const [data = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

async function benchStartup(browser: Browser): Promise<object> {
  const pages = { ours: SITE_PATH, theirs: '/peer/' };
  const fetched = { ours: [] as string[], theirs: [] as string[] };
  const time = await race(runs, async (side) => {
    const visited = await visit(browser, FOLDERS, pages[side]);
    fetched[side] = visited.fetched;
    return visited.ms;
  });
  const bytes = { ours: gzipBytes(fetched.ours), theirs: gzipBytes(fetched.theirs) };
  const codeBytes = gzipBytes(siteCode(FOLDERS[SITE_PATH]));
  console.log(
    `Start-up: ${time.ours.toFixed(0)} ms, against ${time.theirs.toFixed(0)} ms. The ratio is ${ratio(time).toFixed(2)}.`,
  );
  console.log(
    `Gzip before the first result: ${megabytes(bytes.ours)}, against ${megabytes(bytes.theirs)}.`,
    `All of the site's code: ${megabytes(codeBytes)}.\n`,
  );
  return {
    startup_ratio: round(ratio(time)),
    first_result_gzip_bytes: bytes.ours,
    all_code_gzip_bytes: codeBytes,
    peer_gzip_bytes: bytes.theirs,
  };
}

await runBench(`TPC-H at scale ${scale} against ${PEER}, median of ${runs} runs`, async (browser, origin) => {
  const queries = readQueries(path.join(data, 'queries'));
  // First, while no other page is at work in the background.
  const startup = ONLY ? {} : await benchStartup(browser);
  const warm = await benchWarm(browser, origin, { data, queries, runs, mayLeaveOut: false });
  return { ...warm, ...startup, scale: Number(scale), ...TUNING };
});
