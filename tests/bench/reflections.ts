// What recommended reflections gain, and what useless ones cost: `reflections.ts DATA SCALE RUNS`, as scripts/bench calls it.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Browser } from '@playwright/test';
import type { Row } from '../worker/harness.ts';
import { difference, type Expected } from './compare.ts';
import { dashboard, IDLE_VIEWS, idleReflections } from './dashboard.ts';
import { filesIn, type Planlab, startPlanlab } from './engines.ts';
import { megabytes, printPairs, printRow, round, runBench } from './stage.ts';
import { geometricMeans, type Pair, race, ratio } from './timing.ts';

const [data = '', scale, runsText] = process.argv.slice(2);
const runs = Number(runsText);

/** The recommender never sees the constants that are timed. */
const HISTORY = dashboard({ year: 1994, region: 'ASIA', segment: 'BUILDING', mode: 'AIR' });
const TIMED = dashboard({ year: 1996, region: 'EUROPE', segment: 'MACHINERY', mode: 'RAIL' });
const IDLE = 50;
/** The browser's clock is too coarse for one planning. */
const PLANNINGS = 20;

function expected(cell: Row[number]): Expected {
  if (cell === null) return null;
  return /^-?\d+\.\d{7,}$/.test(cell) ? { float: Number(cell) } : { text: cell };
}

async function stagesOf(engine: Planlab, sql: string): Promise<string[]> {
  const { Traced } = await engine.call<{ Traced: { id: number } }>({ Submit: { sql } });
  const { Answer } = await engine.call<{ Answer: { Reflections: { stage: string }[] } }>({
    Ask: { trace: Traced.id, question: 'Reflections' },
  });
  return Answer.Reflections.map(({ stage }) => stage);
}

async function createRecommended(engine: Planlab) {
  const { Recommended } = await engine.call<{ Recommended: { sql: string }[] }>({
    Recommend: { history: Object.values(HISTORY) },
  });
  let ms = 0;
  for (const { sql } of Recommended) {
    const start = performance.now();
    await engine.execute(sql);
    ms += performance.now() - start;
  }
  const listed = await engine.answer('SELECT name, row_count, bytes, definition FROM sys.reflections');
  for (const [name, rows, bytes, definition] of listed)
    console.log(`${name}: ${rows} rows, ${bytes} bytes\n  ${definition}`);
  return { count: listed.length, ms, bytes: listed.reduce((sum, row) => sum + Number(row[2]), 0) };
}

async function timeDashboard(engine: Planlab): Promise<{ query: Pair; run: Pair }> {
  const use = (isOn: boolean) => engine.execute(`SET reflections.planning.no_reflections = ${!isOn}`);
  const [queryTimes, runTimes]: [Pair[], Pair[]] = [[], []];
  printRow('ms', ['without', 'with', 'speed-up', 'run alone', 'with', 'speed-up']);
  for (const [name, sql] of Object.entries(TIMED)) {
    await use(false);
    const base = (await engine.answer(sql)).map((row) => row.map(expected));
    await use(true);
    const fault = base.length > 0 ? difference(await engine.answer(sql), base) : 'it has no rows';
    if (fault !== undefined) throw new Error(`${name}, against the base tables: ${fault}`);
    const time = (method: 'timeQuery' | 'timeRun') =>
      race(runs, (side) => use(side === 'theirs').then(() => engine[method](sql)));
    const [query, run] = [await time('timeQuery'), await time('timeRun')];
    printPairs(name, query, run);
    queryTimes.push(query);
    runTimes.push(run);
  }
  const means = { query: geometricMeans(queryTimes), run: geometricMeans(runTimes) };
  printPairs('geomean', means.query, means.run);
  return means;
}

async function planningMs(engine: Planlab, sql: string): Promise<number> {
  let ms = 0;
  for (let done = 0; done < PLANNINGS; done++)
    ms += (await engine.call<{ Traced: { planning_ms: number } }>({ Submit: { sql } })).Traced.planning_ms;
  return ms / PLANNINGS;
}

async function timePlanning(engines: Record<keyof Pair, Planlab>, queries: string[]) {
  const times: Pair[] = [];
  let considered = 0;
  for (const sql of queries) {
    const stages = await stagesOf(engines.ours, sql);
    if (stages.length !== IDLE || stages.some((stage) => /Matched|Chosen/.test(stage)))
      throw new Error(`there must be ${IDLE} reflections, and none may match: ${sql}`);
    considered += stages.filter((stage) => stage === 'Considered').length;
    times.push(await race(runs, (side) => planningMs(engines[side], sql)));
  }
  const [mean, worst] = [geometricMeans(times), Math.max(...times.map(ratio))];
  return { mean, worst, considered: considered / queries.length };
}

async function benchPlanning(browser: Browser, origin: string): Promise<object> {
  const start = () => startPlanlab(browser, `${origin}/harness/`, data);
  const engines = { ours: await start(), theirs: await start() };
  for (const engine of Object.values(engines)) await engine.execute(IDLE_VIEWS);
  for (const sql of idleReflections(IDLE)) await engines.ours.execute(sql);
  const tpch = filesIn(path.join(data, 'queries'), '.sql').map((file) => readFileSync(file, 'utf8'));
  const summary: Record<string, number> = {};
  printRow('plan, ms', [`${IDLE} idle`, 'none', 'ratio']);
  for (const [name, queries] of Object.entries({ dashboard: Object.values(TIMED), tpch })) {
    const { mean, worst, considered } = await timePlanning(engines, queries);
    printPairs(name, mean);
    console.log(`  ${considered.toFixed(0)} considered for a query; the worst ratio is ${worst.toFixed(2)}`);
    summary[`${name}_plan_ratio`] = round(ratio(mean));
  }
  return summary;
}

async function bench(browser: Browser, origin: string): Promise<object> {
  const engine = await startPlanlab(browser, `${origin}/harness/`, data);
  const built = await createRecommended(engine);
  console.log(
    `${built.count} reflections: ${megabytes(built.bytes)}, built in ${(built.ms / 1000).toFixed(1)} s`,
  );
  const { query, run } = await timeDashboard(engine);
  await engine.close();
  return {
    geomean_speed_up: round(ratio(query)),
    run_speed_up: round(ratio(run)),
    reflections: built.count,
    build_ms: Math.round(built.ms),
    bytes: built.bytes,
    ...(await benchPlanning(browser, origin)),
    scale: Number(scale),
    runs,
  };
}

await runBench(`Reflections on TPC-H at scale ${scale}, median of ${runs} runs`, bench);
