// TPC-H from Parquet, on two workers against one: `workers.ts DATA SCALE RUNS`, as scripts/bench calls it.
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Browser } from '@playwright/test';
import { type Answers, naming, requireAgreement } from './answers.ts';
import { asExpected } from './compare.ts';
import { type Planlab, startPlanlab } from './engines.ts';
import { reportMemory, reportRatios } from './figures.ts';
import { ARGUMENTS, SETUP, TUNING } from './options.ts';
import { type Query, readQueries } from './queries.ts';
import { printPairs, printRow, round, runBench } from './stage.ts';
import { geometricMean, geometricMeans, inTurns, type Pair, race, ratio } from './timing.ts';

const [data = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

const WORKERS = { ours: 2, theirs: 1 };
const MOST_FIRST_RUNS = 3;
/** For so long after a page opens, the browser is still at work on the other core. */
const SETTLING_MS = 700;

const queries = readQueries(path.join(data, 'queries'));

async function start(browser: Browser, origin: string, side: keyof Pair): Promise<Planlab> {
  const engine = await startPlanlab(browser, `${origin}/harness/`, data);
  await engine.execute(`SET exec.workers = ${WORKERS[side]}`);
  if (SETUP) await naming('--setup', engine.execute(SETUP));
  await engine.answer('SELECT 42');
  await setTimeout(SETTLING_MS);
  return engine;
}

/** Prints each query's times, and gives the summary. */
async function compare(title: string, time: (query: Query) => Promise<Pair>) {
  const times = new Map<string, Pair>();
  printRow(title, ['two', 'one', 'ratio']);
  for (const query of queries) {
    const pair = await naming(query.name, time(query));
    printPairs(query.name, pair);
    times.set(query.name, pair);
  }
  const means = geometricMeans([...times.values()]);
  printPairs('geomean', means);
  return { speedup: round(1 / ratio(means)), ...reportRatios(times) };
}

/** The warm speed-up if a run were split with no loss: planning stays, and each half is as slow as a busy twin makes it. */
async function ceiling(engine: Planlab, twin: Planlab): Promise<number> {
  const speedups: number[] = [];
  for (const { sql } of queries) {
    for (let run = 0; run < 3; run++) await twin.timeQuery(sql);
    const ways = {
      alone: () => engine.timeQuery(sql),
      planning: () => engine.timePlan(sql),
      together: async () => Math.max(...(await Promise.all([engine.timeQuery(sql), twin.timeQuery(sql)]))),
    };
    const times = await inTurns(['alone', 'planning', 'together'], runs, (way) => ways[way]());
    const [planned, slowdown] = [times.planning / times.alone, times.together / times.alone];
    speedups.push(1 / (planned + ((1 - planned) * slowdown) / 2));
  }
  return round(geometricMean(speedups));
}

await runBench(
  `Two workers against one at scale ${scale}, median of ${runs} runs`,
  async (browser, origin) => {
    const first = await compare('first', ({ sql }) =>
      race(Math.min(runs, MOST_FIRST_RUNS), async (side) => {
        const engine = await start(browser, origin, side);
        return engine.timeQuery(sql).finally(engine.close);
      }),
    );
    const engines = {
      ours: await start(browser, origin, 'ours'),
      theirs: await start(browser, origin, 'theirs'),
    };
    const ask = async (sql: string) => asExpected(await engines.theirs.table(sql));
    const answers: Answers[] = [];
    for (const { name, sql } of queries) {
      answers.push({ name, sql, ours: await engines.ours.answer(sql), theirs: await ask(sql) });
    }
    const warm = await compare('warm', async ({ sql }) => {
      const time = (side: keyof Pair) => engines[side].timeQuery(sql);
      // A second run still decodes some columns.
      await race(1, time);
      return race(runs, time);
    });
    await requireAgreement(answers, ask);
    console.log(`\nAll ${answers.length} answers agree.`);
    const memory = reportMemory({
      ours: await engines.ours.memoryBytes(),
      theirs: await engines.theirs.memoryBytes(),
    });
    await engines.ours.close();
    const warm_ceiling = await ceiling(engines.theirs, await start(browser, origin, 'theirs'));
    return { first, warm, warm_ceiling, ...memory, scale: Number(scale), runs, ...TUNING };
  },
);
