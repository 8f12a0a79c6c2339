// Queries far larger than people write work on the browser's small stack, and larger ones are refused.
import { expect, test } from './playground.ts';

function list(count: number, item: (index: number) => string, separator: string): string {
  return Array.from({ length: count }, (_, index) => item(index)).join(separator);
}

function nest(depth: number, wrap: (inner: string, level: number) => string, core: string): string {
  return depth === 0 ? core : wrap(nest(depth - 1, wrap, core), depth);
}

const LARGE = {
  'a 10,000-item IN list': `SELECT count(*) FROM emp WHERE id IN (${list(10_000, (n) => `${n}`, ', ')})`,
  'a 5,000-term OR': `SELECT count(*) FROM emp WHERE ${list(5000, (n) => `id + ${n} = ${2 * n}`, ' OR ')}`,
  'a 64-table join': `SELECT count(*) FROM ${list(64, (n) => `emp t${n}`, ', ')}
    WHERE ${list(63, (n) => `t${n}.name = t${n + 1}.name`, ' AND ')}`,
  'a subquery that reads a row twelve levels up': `SELECT count(*) FROM emp top WHERE EXISTS (${nest(
    11,
    (inner, level) => `SELECT 1 FROM dept d${level} WHERE id = 1 AND EXISTS (${inner}) LIMIT 1`,
    'SELECT 1 FROM emp WHERE id >= top.id',
  )})`,
};

for (const [name, sql] of Object.entries(LARGE)) {
  test(`${name} runs, and its steps can be seen`, async ({ lab, page }) => {
    await lab.run(sql);
    await expect(lab.error).toBeHidden();
    await expect(lab.cells).toHaveText(['4']);
    await lab.button('Last step').click();
    await expect(lab.card).toContainText('This is the final plan');
    await page.getByRole('tab', { name: 'SQL' }).click();
    await expect(lab.button('Copy')).toBeVisible();
  });
}

const TOO_LARGE = {
  parentheses: `SELECT ${'('.repeat(50_000)}1${')'.repeat(50_000)}`,
  sum: `SELECT ${list(50_000, () => '1', '+')}`,
  subqueries: nest(2000, (inner) => `SELECT * FROM (${inner}) t`, 'SELECT 1'),
  tables: `SELECT 1 FROM ${list(5000, (n) => `emp t${n}`, ', ')}`,
  intersections: list(5000, () => 'SELECT 1', ' INTERSECT '),
  text: `SELECT '${'x'.repeat(1_100_000)}'`,
};

test('a query past a limit is refused, and the engine goes on', async ({ lab, page }) => {
  const worker = page.workers()[0];
  for (const [name, sql] of Object.entries(TOO_LARGE)) {
    await lab.run(sql);
    await expect(lab.error, name).toContainText('limit is');
    await lab.run('SELECT 6 * 7');
    await expect(lab.cells).toHaveText(['42']);
  }
  expect(page.workers()[0] === worker, 'the worker was not replaced').toBe(true);
});
