// Generated code in a browser, where it is linked into the engine's own memory.
import { expect, type JSHandle, test } from '@playwright/test';
import { openHarnessPage, query, start } from './driver.ts';
import { edgeCase } from './edge-cases.ts';
import type { Harness } from './harness.ts';
import { engineBytes, exposeMemory, tableSlots } from './webassembly.ts';

openHarnessPage();

/** The rows of a query as written, or its error. */
function outcome(engine: JSHandle<Harness>, sql: string): Promise<string> {
  return engine.evaluate(async (engine, sql) => {
    const trace = await engine.trace(sql);
    return engine.run({ ...trace, steps: [0] }).then(JSON.stringify, String);
  }, sql);
}

test('generated code, the kernels and the reference agree on edge values', async ({ page }) => {
  const engine = await start(page);
  let [failures, compiled] = [0, 0];
  for (let seed = 1; seed <= 400; seed++) {
    const { table, overTable, overConstants } = edgeCase(seed);
    const interpreted = await outcome(engine, `${table}; SET exec.mode = 'interpreted'; ${overTable}`);
    const generated = await outcome(engine, `SET exec.mode = 'compiled'; ${overTable}`);
    expect(generated, `${table}; ${overTable}`).toBe(interpreted);
    // An expression of constants is the reference evaluator's.
    const reference = await outcome(engine, `SET exec.mode = 'interpreted'; ${overConstants}`);
    if (generated.startsWith('Error')) {
      expect(reference, overConstants).toMatch(/^Error: runtime/);
      failures++;
      continue;
    }
    expect(generated, overConstants).toBe(reference);
    const plan = await engine.evaluate(
      (engine, sql) => engine.call({ Submit: { sql } }),
      `SET exec.mode = 'compiled'; EXPLAIN ANALYZE ${overTable}`,
    );
    compiled += Number(/Project[^"]*\[compiled\]/.test(JSON.stringify(plan)));
  }
  expect(failures).toBeGreaterThan(30);
  expect(compiled).toBeGreaterThan(150);
});

test('auto compiles a large pipeline, and leaves a small one to the interpreter', async ({ page }) => {
  const engine = await start(page);
  const explain = async (table: string) => {
    const sql = `EXPLAIN ANALYZE SELECT n % 7, sum(n * 3) FROM ${table} WHERE n % 2 = 0 GROUP BY 1`;
    return JSON.stringify(await engine.evaluate((engine, sql) => engine.call({ Submit: { sql } }), sql));
  };
  const rows = await query(
    engine,
    `CREATE TABLE large AS SELECT n FROM generate_series(1, 300000) g(n);
     CREATE TABLE small AS SELECT n FROM large WHERE n <= 100;
     SELECT count(*), sum(n) FROM large WHERE n % 2 = 0`,
  );
  expect(rows).toEqual([['150000', String(150_000 * 150_001)]]);
  expect(await explain('large')).toContain('300000 of 300000 rows in generated code');
  expect(await explain('small')).not.toContain('compiled');
});

test('ten thousand different queries leak neither table slots nor memory', async ({ page }) => {
  test.slow();
  await exposeMemory(page);
  const engine = await start(page);
  await query(
    engine,
    `CREATE TABLE t (a INT, b INT, c INT, d INT, e INT); INSERT INTO t VALUES (12, 9, 8, 6, 5);
     SET exec.mode = 'compiled'; SELECT 1`,
  );
  /** Gives the queries whose answers are wrong. */
  const runShapes = (from: number, to: number) =>
    engine.evaluate(
      async (engine, { from, to }) => {
        const wrong: string[] = [];
        const operands = { a: 12, b: 9, c: 8, d: 6, '(a + b)': 21, '(c + d)': 14 };
        for (let shape = from; shape < to; shape++) {
          const items = Object.entries(operands).map(([text, value], place) => {
            const operator = Math.floor(shape / 5 ** place) % 5;
            const results = [value + 5, value - 5, value * 5, Math.trunc(value / 5), value % 5];
            return { sql: `${text} ${'+-*/%'[operator]} e`, result: results[operator] };
          });
          const sql = `SELECT ${items.map((item) => item.sql).join(', ')} FROM t`;
          if (String(await engine.query(sql)) !== String(items.map((item) => item.result))) wrong.push(sql);
        }
        return wrong;
      },
      { from, to },
    );
  const before = await tableSlots(page);
  expect(await runShapes(0, 1000)).toEqual([]);
  const full = [await tableSlots(page), await engineBytes(page)];
  expect(full[0]).toBeGreaterThan(before + 500);
  expect(await runShapes(1000, 10_000)).toEqual([]);
  expect([await tableSlots(page), await engineBytes(page)]).toEqual(full);
});
