// TPC-H on planlab and on DuckDB-Wasm: `tpch.ts DATA SCALE RUNS`, as scripts/bench calls it.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Browser } from '@playwright/test';
import { SITE_PATH } from '../worker/blank-page.ts';
import type { Row } from '../worker/harness.ts';
import { difference, type Expected } from './compare.ts';
import { type Engine, filesIn, startPeer, startPlanlab } from './engines.ts';
import { FOLDERS, megabytes, PEER, printPairs, printRow, round, runBench } from './stage.ts';
import { gzipBytes, siteCode, visit } from './startup.ts';
import { geometricMeans, type Pair, race, ratio } from './timing.ts';

interface Query {
  name: string;
  sql: string;
}

interface Engines {
  ours: Engine<Row[]>;
  theirs: Engine<Expected[][]>;
}

const [data = '', scale, runsText] = process.argv.slice(2);
const runs = Number(runsText);

/** Runs every query on both engines, which also warms them, and throws unless all answers agree. */
async function checkAnswers({ ours, theirs }: Engines, queries: Query[]): Promise<void> {
  const faults: string[] = [];
  for (const { name, sql } of queries) {
    const expected = await theirs.answer(sql);
    const fault = await ours.answer(sql).then((rows) => difference(rows, expected), String);
    if (fault !== undefined) faults.push(`${name}: ${fault}`);
  }
  if (faults.length > 0) throw new Error(`the answers disagree\n${faults.join('\n')}`);
}

async function timeQueries(engines: Engines, queries: Query[]): Promise<{ query: Pair; plan: Pair }> {
  printRow('ms', ['planlab', 'DuckDB', 'ratio', 'trace', 'EXPLAIN', 'ratio']);
  const [queryTimes, planTimes]: [Pair[], Pair[]] = [[], []];
  for (const { name, sql } of queries) {
    const query = await race(runs, (side) => engines[side].timeQuery(sql));
    const plan = await race(runs, (side) => engines[side].timePlan(sql));
    printPairs(name, query, plan);
    queryTimes.push(query);
    planTimes.push(plan);
  }
  const means = { query: geometricMeans(queryTimes), plan: geometricMeans(planTimes) };
  printPairs('geomean', means.query, means.plan);
  return means;
}

async function benchQueries(browser: Browser, origin: string) {
  const queries = filesIn(path.join(data, 'queries'), '.sql').map((file) => ({
    name: `Q${path.basename(file, '.sql')}`,
    sql: readFileSync(file, 'utf8'),
  }));
  const ours = await startPlanlab(browser, `${origin}/harness/`, data);
  const theirs = await startPeer(browser, `${origin}/peer/`, data);
  await checkAnswers({ ours, theirs }, queries);
  const means = await timeQueries({ ours, theirs }, queries);
  // Once more, since the timed runs were served by warm caches and the first were not.
  await checkAnswers({ ours, theirs }, queries);
  return { ...means, agreed: queries.length, duckdb: theirs.version };
}

async function benchStartup(browser: Browser) {
  const pages = { ours: SITE_PATH, theirs: '/peer/' };
  const fetched = { ours: [] as string[], theirs: [] as string[] };
  const time = await race(runs, async (side) => {
    const visited = await visit(browser, FOLDERS, pages[side]);
    fetched[side] = visited.fetched;
    return visited.ms;
  });
  return { time, bytes: { ours: gzipBytes(fetched.ours), theirs: gzipBytes(fetched.theirs) } };
}

async function bench(browser: Browser, origin: string): Promise<object> {
  // First, while no other page is at work in the background.
  const startup = await benchStartup(browser);
  const { query, plan, agreed, duckdb } = await benchQueries(browser, origin);
  const codeBytes = gzipBytes(siteCode());
  printPairs('start-up', startup.time);
  console.log(`\nAll ${agreed} answers agree.`);
  console.log(
    `Gzip before the first result: ${megabytes(startup.bytes.ours)}, against ${megabytes(startup.bytes.theirs)}.`,
    `All of the site's code: ${megabytes(codeBytes)}.`,
  );
  return {
    geomean_ratio: round(ratio(query)),
    plan_ratio: round(ratio(plan)),
    startup_ratio: round(ratio(startup.time)),
    first_result_gzip_bytes: startup.bytes.ours,
    all_code_gzip_bytes: codeBytes,
    peer_gzip_bytes: startup.bytes.theirs,
    answers_agreed: agreed,
    scale: Number(scale),
    runs,
    peer: `${PEER} (DuckDB ${duckdb})`,
  };
}

await runBench(`TPC-H at scale ${scale} against ${PEER}, median of ${runs} runs`, bench);
