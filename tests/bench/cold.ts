// TPC-H's first run from Parquet, on planlab and on DuckDB-Wasm: `cold.ts DATA SCALE RUNS`, as scripts/bench calls it.
import path from 'node:path';
import type { Browser } from '@playwright/test';
import type { Row } from '../worker/harness.ts';
import { naming } from './answers.ts';
import { difference, type Expected } from './compare.ts';
import { type Engine, startParquetPeer, startPlanlab } from './engines.ts';
import { reportMemory, reportRatios } from './figures.ts';
import { ARGUMENTS, SETUP, TUNING } from './options.ts';
import { type Query, readQueries } from './queries.ts';
import { PARQUET_PEER, printPairs, printRow, round, runBench } from './stage.ts';
import { geometricMeans, median, type Pair, race, ratio } from './timing.ts';

const [data = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

interface FirstRun<Answer> {
  ms: number;
  answer: Answer;
  bytes: number;
}

/** Closes the engine, so that it does nothing in the background of the next. */
async function runOnce<Answer>(engine: Engine<Answer>, sql: string): Promise<FirstRun<Answer>> {
  await engine.answer('SELECT 42');
  const run = { ...(await engine.timeAnswer(sql)), bytes: await engine.memoryBytes() };
  await engine.close();
  return run;
}

async function benchQuery(browser: Browser, origin: string, { name, sql }: Query) {
  const ours: FirstRun<Row[]>[] = [];
  const theirs: FirstRun<Expected[][]>[] = [];
  const measure = {
    async ours() {
      const engine = await startPlanlab(browser, `${origin}/harness/`, data);
      if (SETUP) await naming('--setup', engine.execute(SETUP));
      const run = await naming(name, runOnce(engine, sql));
      ours.push(run);
      return run.ms;
    },
    theirs: () => runPeer('attachChosenFiles', theirs),
  };
  async function runPeer(load: Parameters<typeof startParquetPeer>[3], record: FirstRun<Expected[][]>[]) {
    const engine = await startParquetPeer(browser, `${origin}/parquet-peer/`, data, load);
    const run = await naming(`${name}, in the peer`, runOnce(engine, sql));
    record.push(run);
    return run.ms;
  }
  const time = await race(runs, (side) => measure[side]());
  const preloaded: FirstRun<Expected[][]>[] = [];
  while (preloaded.length < runs) await runPeer('preloadChosenFiles', preloaded);
  for (const [index, { answer }] of ours.entries()) {
    const fault = difference(answer, theirs[index]?.answer ?? []);
    if (fault !== undefined) throw new Error(`the answers disagree\n${name}: ${fault}`);
  }
  const peak = (all: FirstRun<unknown>[]) => Math.max(...all.map(({ bytes }) => bytes));
  const beside = { ours: time.ours, theirs: median(preloaded.map(({ ms }) => ms)) };
  return { time, preloaded: beside, bytes: { ours: peak(ours), theirs: peak(theirs) } };
}

await runBench(
  `TPC-H's first run from Parquet at scale ${scale} against ${PARQUET_PEER}, median of ${runs} runs`,
  async (browser, origin) => {
    const queries = readQueries(path.join(data, 'queries'));
    const times = new Map<string, Pair>();
    const preloadedTimes: Pair[] = [];
    const peak = { ours: 0, theirs: 0 };
    printRow('ms', [
      'planlab',
      'DuckDB',
      'ratio',
      'planlab',
      'preloaded',
      'ratio',
      'planlab MB',
      'DuckDB MB',
      'ratio',
    ]);
    for (const query of queries) {
      const { time, preloaded, bytes } = await benchQuery(browser, origin, query);
      preloadedTimes.push(preloaded);
      printPairs(query.name, time, preloaded, { ours: bytes.ours / 1e6, theirs: bytes.theirs / 1e6 });
      times.set(query.name, time);
      peak.ours = Math.max(peak.ours, bytes.ours);
      peak.theirs = Math.max(peak.theirs, bytes.theirs);
    }
    printPairs('geomean', geometricMeans([...times.values()]), geometricMeans(preloadedTimes));
    console.log(`\nAll ${times.size} answers agree.`);
    return {
      ...reportRatios(times),
      preloaded_ratio: round(ratio(geometricMeans(preloadedTimes))),
      ...reportMemory(peak),
      answers_agreed: times.size,
      scale: Number(scale),
      runs,
      peer: PARQUET_PEER,
      ...TUNING,
    };
  },
);
