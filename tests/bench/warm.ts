// Times queries on both engines once they are warm, with the peer's tables loaded.
import type { Browser } from '@playwright/test';
import { type Answers, messageOf, naming, requireAgreement } from './answers.ts';
import { startPeer, startPlanlab } from './engines.ts';
import { reportMemory, reportRatios } from './figures.ts';
import { SETUP } from './options.ts';
import type { Query } from './queries.ts';
import { megabytes, PEER, printPairs, printRow, round } from './stage.ts';
import { geometricMeans, type Pair, race, ratio } from './timing.ts';

interface Suite {
  data: string;
  queries: Query[];
  runs: number;
  /** Whether a query that the peer cannot run is left out, or fails the benchmark. */
  mayLeaveOut: boolean;
}

async function startEngines(browser: Browser, origin: string, data: string) {
  const ours = await startPlanlab(browser, `${origin}/harness/`, data);
  if (SETUP) await naming('--setup', ours.execute(SETUP));
  return { ours, theirs: await startPeer(browser, `${origin}/peer/`, data) };
}

type Engines = Awaited<ReturnType<typeof startEngines>>;

/** Runs every query on both engines, which also warms them. */
async function collectAnswers(engines: Engines, queries: Query[], mayLeaveOut = false): Promise<Answers[]> {
  const answers: Answers[] = [];
  for (const { name, sql } of queries) {
    const theirs = await naming(`${name}, in the peer`, engines.theirs.answer(sql)).catch((error) => {
      if (!mayLeaveOut) throw error;
      console.log(`Left out: ${messageOf(error)}`);
    });
    if (theirs) answers.push({ name, sql, theirs, ours: await naming(name, engines.ours.answer(sql)) });
  }
  if (answers.length === 0) throw new Error('the peer ran no query');
  return answers;
}

async function timeQueries(engines: Engines, queries: Query[], runs: number) {
  printRow('ms', ['planlab', 'DuckDB', 'ratio', 'trace', 'EXPLAIN', 'ratio']);
  const queryTimes = new Map<string, Pair>();
  const planTimes: Pair[] = [];
  for (const { name, sql } of queries) {
    const query = await race(runs, (side) => naming(name, engines[side].timeQuery(sql)));
    const plan = await race(runs, (side) => naming(name, engines[side].timePlan(sql)));
    printPairs(name, query, plan);
    queryTimes.set(name, query);
    planTimes.push(plan);
  }
  const plan = geometricMeans(planTimes);
  printPairs('geomean', geometricMeans([...queryTimes.values()]), plan);
  return { queryTimes, plan };
}

export async function benchWarm(browser: Browser, origin: string, suite: Suite): Promise<object> {
  const engines = await startEngines(browser, origin, suite.data);
  const loaded = { memory: await engines.theirs.memoryBytes(), tables: await engines.theirs.tableBytes() };
  const first = await collectAnswers(engines, suite.queries, suite.mayLeaveOut);
  const { queryTimes, plan } = await timeQueries(engines, first, suite.runs);
  // Once more, since the timed runs were served by warm caches and the first were not.
  const last = await collectAnswers(engines, first);
  const peak = { ours: await engines.ours.memoryBytes(), theirs: await engines.theirs.memoryBytes() };
  await requireAgreement([...first, ...last], engines.theirs.answer);

  const leftOut = suite.queries.map(({ name }) => name).filter((name) => !queryTimes.has(name));
  console.log(`\nAll ${first.length} answers agree.`);
  if (leftOut.length > 0) console.log(`Left out, since the peer cannot run them: ${leftOut.join(', ')}.`);
  const figures = { ...reportRatios(queryTimes), plan_ratio: round(ratio(plan)), ...reportMemory(peak) };
  console.log(
    `Once loaded, the peer had ${megabytes(loaded.memory)}, and counted ${megabytes(loaded.tables)} for its tables.`,
  );
  return {
    ...figures,
    peer_loaded_wasm_bytes: loaded.memory,
    peer_table_bytes: loaded.tables,
    answers_agreed: first.length,
    left_out: leftOut,
    runs: suite.runs,
    peer: `${PEER} (DuckDB ${engines.theirs.version})`,
  };
}
