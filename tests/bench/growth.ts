// planlab's TPC-H times on ten times the data: `growth.ts DATA TENFOLD_DATA SCALE RUNS`, as scripts/bench calls it.
import path from 'node:path';
import type { Browser } from '@playwright/test';
import { type Answers, naming, requireAgreement } from './answers.ts';
import { startPeer, startPlanlab } from './engines.ts';
import { reportRatios } from './figures.ts';
import { ARGUMENTS, SETUP, TUNING } from './options.ts';
import { readQueries } from './queries.ts';
import { PEER, printPairs, printRow, runBench } from './stage.ts';
import { geometricMeans, type Pair, race } from './timing.ts';

const [data = '', tenfoldData = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

/** An engine that has run every query once. Each scale has its own queries, since Q11 depends on it. */
async function warmUp(browser: Browser, origin: string, data: string) {
  const queries = readQueries(path.join(data, 'queries'));
  const engine = await startPlanlab(browser, `${origin}/harness/`, data);
  if (SETUP) await naming('--setup', engine.execute(SETUP));
  const peer = await startPeer(browser, `${origin}/peer/`, data);
  const first: Answers[] = [];
  for (const { name, sql } of queries) {
    const theirs = await naming(`${name}, in the peer`, peer.answer(sql));
    first.push({ name, sql, theirs, ours: await naming(name, engine.answer(sql)) });
  }
  await requireAgreement(first, peer.answer);
  return {
    queries,
    time: (index: number) => engine.timeQuery(queries[index]?.sql ?? ''),
    async checkAgain(): Promise<void> {
      const last: Answers[] = [];
      for (const query of first)
        last.push({ ...query, ours: await naming(query.name, engine.answer(query.sql)) });
      await requireAgreement(last, peer.answer);
    },
  };
}

await runBench(
  `TPC-H on ten times the data of scale ${scale}, median of ${runs} runs`,
  async (browser, origin) => {
    const small = await warmUp(browser, origin, data);
    const tenfold = await warmUp(browser, origin, tenfoldData);
    const times = new Map<string, Pair>();
    printRow('ms', ['tenfold', `scale ${scale}`, 'ratio']);
    for (const [index, { name }] of small.queries.entries()) {
      const time = await race(runs, (side) => naming(name, (side === 'ours' ? tenfold : small).time(index)));
      printPairs(name, time);
      times.set(name, time);
    }
    printPairs('geomean', geometricMeans([...times.values()]));
    await small.checkAgain();
    await tenfold.checkAgain();
    console.log(`\nAt both scales, all ${times.size} answers agree with those of ${PEER}.`);
    return { ...reportRatios(times), answers_agreed: times.size, scale: Number(scale), runs, ...TUNING };
  },
);
