// Fragments on real Web Workers: their results, cancelling in each state, and the loss of a worker.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, type JSHandle, type Page, test } from '@playwright/test';
import { ENDLESS } from '../browser/playground.ts';
import { addFile, openHarnessPage, query, start } from './driver.ts';
import type { Harness } from './harness.ts';
import { engineBytes, exposeMemory } from './webassembly.ts';

type Engine = JSHandle<Harness>;
interface Profile {
  summary: { states: [string, number][]; workers: number };
  minors: { worker: number; sent: { bytes: number }[] }[];
}

const SPREAD = 'SET exec.workers = 2; SET planner.slice_target = 1';
const JOINED = `SELECT m.kind, count(*), sum(l.l_quantity) FROM lineitem l JOIN modes m ON m.mode = l.l_shipmode
  GROUP BY 1 ORDER BY 1`;

const scratch = openHarnessPage();

const execute = (engine: Engine, sql: string) =>
  engine.evaluate((engine, sql) => engine.call({ Submit: { sql } }), sql);
const launch = (engine: Engine, sql: string) =>
  engine.evaluate(
    async (engine, sql) => (await engine.call<{ Launched: string }>({ Launch: { sql } })).Launched,
    sql,
  );
const cancel = (engine: Engine, query: string) =>
  engine.evaluate((engine, query) => engine.call({ CancelQuery: { query } }), query);
const results = (engine: Engine, query: string) =>
  engine.evaluate((engine, query) => engine.call({ Results: { query } }), query);
/** The id of the newest query, or of one so many before it. */
const newest = (engine: Engine, back = 0) =>
  engine.evaluate(
    async (engine, back) => (await engine.call<{ Queries: { id: string }[] }>('History')).Queries[back]!.id,
    back,
  );
const profile = (engine: Engine, query: string) =>
  engine.evaluate(
    async (engine, query) => (await engine.call<{ Profile: Profile }>({ Profile: { query } })).Profile,
    query,
  );

async function expectLatestStates(engine: Engine, query: string, states: string[]): Promise<void> {
  const latest = async () =>
    (await profile(engine, query)).summary.states.map(([state]) => state).slice(-states.length);
  await expect.poll(latest).toEqual(states);
}

/** Gives the engine, set to spread every plan, and what one worker answers to `JOINED`. */
async function startWithTables(page: Page) {
  const engine = await start(page);
  writeFileSync(scratch('modes.csv'), 'mode,kind\nAIR,air\nREG AIR,air\nRAIL,land\nTRUCK,land\nSHIP,sea\n');
  await addFile(page, engine, path.join(process.env.PLANLAB_TPCH ?? '', 'lineitem.parquet'));
  await addFile(page, engine, scratch('modes.csv'));
  const expected = await query(engine, JOINED);
  expect([expected.length, page.workers().length]).toEqual([3, 1]);
  await execute(engine, SPREAD);
  return { engine, expected };
}

test('a Parquet table joins a CSV table on two workers', async ({ page }) => {
  const { engine, expected } = await startWithTables(page);
  expect(await query(engine, JOINED)).toEqual(expected);
  const { summary, minors } = await profile(engine, await newest(engine));
  const fromHelper = minors.filter(({ worker }) => worker === 1).flatMap(({ sent }) => sent);
  expect([summary.workers, page.workers().length]).toEqual([2, 2]);
  expect(fromHelper.some(({ bytes }) => bytes > 0)).toBe(true);

  await execute(engine, 'SET exec.workers = 3');
  expect(await query(engine, JOINED)).toEqual(expected);
  await execute(engine, 'SET exec.workers = 1');
  expect(await query(engine, JOINED)).toEqual(expected);
  await expect.poll(() => page.workers().length).toBe(1);
});

/** Until a query is canceled, each pause of the engine ends its turn, and the next turn is a second away. */
function slowDown(page: Page): Promise<void> {
  return page.workers()[0]!.evaluate(() => {
    const [now, post] = [performance.now.bind(performance), MessagePort.prototype.postMessage];
    let [ahead, isSlow] = [0, true];
    addEventListener('message', ({ data }) => (isSlow &&= !data.callJson?.includes('CancelQuery')));
    performance.now = () => now() + (isSlow ? (ahead += 20) : ahead);
    MessagePort.prototype.postMessage = function (message) {
      setTimeout(() => post.call(this, message), isSlow ? 1000 : 0);
    };
  });
}

/** Until a query is canceled, no message reaches a helper. */
function holdMail(page: Page): Promise<void> {
  return page.workers()[0]!.evaluate(() => {
    const post = Worker.prototype.postMessage;
    const held: (() => void)[] = [];
    Worker.prototype.postMessage = function (...given) {
      held.push(() => Reflect.apply(post, this, given));
    };
    addEventListener('message', ({ data }) => {
      if (!data.callJson?.includes('CancelQuery')) return;
      Worker.prototype.postMessage = post;
      for (const send of held.splice(0)) send();
    });
  });
}

const WAYS_TO_STAY: Record<string, (engine: Engine, page: Page) => Promise<string>> = {
  Preparing: async (engine) => {
    await launch(engine, ENDLESS);
    return launch(engine, JOINED);
  },
  Planning: async (engine, page) => {
    await slowDown(page);
    return launch(
      engine,
      "SELECT * FROM lineitem WHERE l_tax > l_discount AND l_comment > 'a' AND l_partkey > 9",
    );
  },
  Enqueued: (engine) => execute(engine, JOINED).then(() => newest(engine)),
  Starting: (engine, page) => holdMail(page).then(() => launch(engine, ENDLESS)),
  Running: (engine) => launch(engine, ENDLESS),
};

for (const [state, submit] of Object.entries(WAYS_TO_STAY)) {
  test(`a query is canceled while ${state.toLowerCase()}, and the next is right`, async ({ page }) => {
    const { engine, expected } = await startWithTables(page);
    const id = await submit(engine, page);
    await expectLatestStates(engine, id, [state]);
    await cancel(engine, id);
    await expectLatestStates(engine, id, [state, 'CancellationRequested', 'Canceled']);
    if (state === 'Preparing') await cancel(engine, await newest(engine, 1));
    expect(await query(engine, JOINED)).toEqual(expected);
  });
}

test('canceled queries give their memory back, on both workers', async ({ page }) => {
  await exposeMemory(page);
  const { engine } = await startWithTables(page);
  const memoryAfter = async (rounds: number) => {
    for (let round = 0; round < rounds; round++) {
      const id = await launch(engine, ENDLESS);
      await expectLatestStates(engine, id, ['Running']);
      await page.waitForTimeout(150);
      await cancel(engine, id);
      await expectLatestStates(engine, id, ['Canceled']);
    }
    return engineBytes(page);
  };
  const settled = await memoryAfter(4);
  // Each round holds some 3 MB of comments on each worker.
  expect((await memoryAfter(20)) - settled).toBeLessThan(40e6);
  expect(page.workers().length).toBe(2);
});

test('a worker that ends in mid-query fails it clearly, and is replaced', async ({ page }) => {
  const { engine, expected } = await startWithTables(page);
  const id = await launch(engine, ENDLESS);
  await expectLatestStates(engine, id, ['Running']);
  await page.workers()[1]!.evaluate(() => void setTimeout(() => self.close()));
  await expect(results(engine, id)).rejects.toThrow(/worker 1 was lost: it ended without a word/);
  await expectLatestStates(engine, id, ['Running', 'Failed']);
  expect(await query(engine, JOINED)).toEqual(expected);
  await expect.poll(() => page.workers().length).toBe(2);
});
