// TPC-H from Parquet, on two workers against one: `workers.ts DATA SCALE RUNS`, as scripts/bench calls it.
import path from 'node:path';
import type { Browser } from '@playwright/test';
import { type Answers, naming, requireAgreement } from './answers.ts';
import { asExpected } from './compare.ts';
import { type Planlab, startPlanlab } from './engines.ts';
import { reportMemory, reportRatios } from './figures.ts';
import { ARGUMENTS, SETUP, TUNING } from './options.ts';
import { readQueries } from './queries.ts';
import { printPairs, printRow, round, runBench } from './stage.ts';
import { geometricMeans, type Pair, race, ratio } from './timing.ts';

const [data = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

async function start(browser: Browser, origin: string, workers: number): Promise<Planlab> {
  const engine = await startPlanlab(browser, `${origin}/harness/`, data);
  await engine.execute(`SET exec.workers = ${workers}`);
  if (SETUP) await naming('--setup', engine.execute(SETUP));
  return engine;
}

await runBench(
  `Two workers against one at scale ${scale}, median of ${runs} runs`,
  async (browser, origin) => {
    const engines = { ours: await start(browser, origin, 2), theirs: await start(browser, origin, 1) };
    const ask = async (sql: string) => asExpected(await engines.theirs.table(sql));
    const [first, warm] = [new Map<string, Pair>(), new Map<string, Pair>()];
    const answers: Answers[] = [];
    printRow('ms', ['first: two', 'one', 'ratio', 'warm: two', 'one', 'ratio']);
    for (const { name, sql } of readQueries(path.join(data, 'queries'))) {
      const time = (side: keyof Pair) => naming(name, engines[side].timeQuery(sql));
      // The first run decodes the columns that no earlier query has read.
      const pairs = [await race(1, time), await race(runs, time)] as const;
      printPairs(name, ...pairs);
      first.set(name, pairs[0]);
      warm.set(name, pairs[1]);
      answers.push({ name, sql, ours: await engines.ours.answer(sql), theirs: await ask(sql) });
    }
    const means = [geometricMeans([...first.values()]), geometricMeans([...warm.values()])] as const;
    printPairs('geomean', ...means);
    await requireAgreement(answers, ask);
    console.log(`\nAll ${answers.length} answers agree.`);
    return {
      speedup: round(1 / ratio(means[1])),
      first_run_speedup: round(1 / ratio(means[0])),
      ...reportRatios(warm),
      ...reportMemory({ ours: await engines.ours.memoryBytes(), theirs: await engines.theirs.memoryBytes() }),
      scale: Number(scale),
      runs,
      ...TUNING,
    };
  },
);
