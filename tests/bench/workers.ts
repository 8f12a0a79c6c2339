// TPC-H from Parquet, on two workers against one: `workers.ts DATA SCALE RUNS`, as scripts/bench calls it.
import path from 'node:path';
import type { Browser } from '@playwright/test';
import { type Answers, naming, requireAgreement } from './answers.ts';
import { asExpected } from './compare.ts';
import { type Planlab, startPlanlab } from './engines.ts';
import { reportMemory, reportRatios } from './figures.ts';
import { ARGUMENTS, SETUP, TUNING } from './options.ts';
import { type Query, readQueries } from './queries.ts';
import { printPairs, printRow, round, runBench } from './stage.ts';
import { geometricMeans, type Pair, race, ratio } from './timing.ts';

const [data = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

const WORKERS = { ours: 2, theirs: 1 };

async function start(browser: Browser, origin: string, side: keyof Pair): Promise<Planlab> {
  const engine = await startPlanlab(browser, `${origin}/harness/`, data);
  await engine.execute(`SET exec.workers = ${WORKERS[side]}`);
  if (SETUP) await naming('--setup', engine.execute(SETUP));
  await engine.answer('SELECT 42');
  return engine;
}

/** Prints each query's times, and gives the summary. */
async function compare(title: string, time: (query: Query) => Promise<Pair>) {
  const times = new Map<string, Pair>();
  printRow(title, ['two', 'one', 'ratio']);
  for (const query of readQueries(path.join(data, 'queries'))) {
    const pair = await naming(query.name, time(query));
    printPairs(query.name, pair);
    times.set(query.name, pair);
  }
  const means = geometricMeans([...times.values()]);
  printPairs('geomean', means);
  return { speedup: round(1 / ratio(means)), ...reportRatios(times) };
}

await runBench(
  `Two workers against one at scale ${scale}, median of ${runs} runs`,
  async (browser, origin) => {
    const first = await compare('first', ({ sql }) =>
      race(1, async (side) => {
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
    const warm = await compare('warm', async ({ name, sql }) => {
      answers.push({ name, sql, ours: await engines.ours.answer(sql), theirs: await ask(sql) });
      const time = (side: keyof Pair) => engines[side].timeQuery(sql);
      // A second run still decodes some columns.
      await race(1, time);
      return race(runs, time);
    });
    await requireAgreement(answers, ask);
    console.log(`\nAll ${answers.length} answers agree.`);
    const bytes = { ours: await engines.ours.memoryBytes(), theirs: await engines.theirs.memoryBytes() };
    return { first, warm, ...reportMemory(bytes), scale: Number(scale), runs, ...TUNING };
  },
);
