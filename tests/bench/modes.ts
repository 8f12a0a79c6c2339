// planlab alone, under each exec.mode: `modes.ts DATA QUERIES SCALE RUNS`, as scripts/bench calls it.
import type { Browser } from '@playwright/test';
import { type Answers, naming, requireAgreement } from './answers.ts';
import { asExpected } from './compare.ts';
import { type Planlab, startPlanlab } from './engines.ts';
import { reportRatios } from './figures.ts';
import { ARGUMENTS, SETUP, TUNING } from './options.ts';
import { type Query, readQueries } from './queries.ts';
import { printRow, round, runBench } from './stage.ts';
import { geometricMean, inTurns, type Pair } from './timing.ts';

const [data = '', folder = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

const MODES = ['interpreted', 'compiled', 'auto'] as const;
type Mode = (typeof MODES)[number];
type ByMode<Value> = Record<Mode, Value>;

async function forEachMode<Value>(make: (mode: Mode) => Value | Promise<Value>): Promise<ByMode<Value>> {
  return {
    interpreted: await make('interpreted'),
    compiled: await make('compiled'),
    auto: await make('auto'),
  };
}

/** Each mode has its own engine, so that none gains from code that another compiled. */
async function start(browser: Browser, origin: string, mode: Mode): Promise<Planlab> {
  const engine = await startPlanlab(browser, `${origin}/harness/`, data);
  if (SETUP) await naming('--setup', engine.execute(SETUP));
  await naming(mode, engine.execute(`SET exec.mode = '${mode}'`));
  return engine;
}

/** The interpreter is the reference. This also warms the engines. */
async function checkAnswers(engines: ByMode<Planlab>, queries: Query[]): Promise<void> {
  const ask = async (sql: string) => asExpected(await engines.interpreted.table(sql));
  const answers: Answers[] = [];
  for (const query of queries) {
    const theirs = await naming(`${query.name}, interpreted`, ask(query.sql));
    for (const mode of ['compiled', 'auto'] as const) {
      const name = `${query.name}, ${mode}`;
      answers.push({
        name,
        sql: query.sql,
        theirs,
        ours: await naming(name, engines[mode].answer(query.sql)),
      });
    }
  }
  await requireAgreement(answers, ask);
}

const againstBest = (ms: ByMode<number>): Pair => ({
  ours: ms.auto,
  theirs: Math.min(ms.interpreted, ms.compiled),
});

function printTimes(label: string, ms: ByMode<number>, best: number): void {
  const ratios = [ms.compiled / ms.interpreted, ms.auto / ms.interpreted, ms.auto / best];
  printRow(label, [...MODES.map((mode) => ms[mode].toFixed(1)), ...ratios.map((ratio) => ratio.toFixed(2))]);
}

await runBench(`Each exec.mode at scale ${scale}, median of ${runs} runs`, async (browser, origin) => {
  const queries = readQueries(folder);
  const engines = await forEachMode((mode) => start(browser, origin, mode));
  await checkAnswers(engines, queries);
  const times: ByMode<number>[] = [];
  const autoTimes = new Map<string, Pair>();
  printRow('ms', [...MODES, 'comp/int', 'auto/int', 'auto/best']);
  for (const { name, sql } of queries) {
    const ms = await inTurns(MODES, runs, (mode) => naming(`${name}, ${mode}`, engines[mode].timeQuery(sql)));
    printTimes(name, ms, againstBest(ms).theirs);
    times.push(ms);
    autoTimes.set(name, againstBest(ms));
  }
  const means = await forEachMode((mode) => geometricMean(times.map((ms) => ms[mode])));
  printTimes('geomean', means, geometricMean(times.map((ms) => againstBest(ms).theirs)));
  await checkAnswers(engines, queries);
  console.log(`\nAll ${queries.length} answers agree. This is auto over the faster of the other two:`);
  return {
    compiled_ratio: round(means.compiled / means.interpreted),
    auto_ratio: round(means.auto / means.interpreted),
    auto_over_best: reportRatios(autoTimes),
    answers_agreed: queries.length,
    scale: Number(scale),
    runs,
    ...TUNING,
  };
});
