// Each kind of bad input gets a clear message, and nothing is lost.
import { readFileSync } from 'node:fs';
import { ENDLESS, expect, JOIN, scratchFile, test, tpch } from './playground.ts';

const FAULTS = [
  { sql: "SELECT 'né😀'\nFROM emp WHERE )", says: 'Syntax error at line 2, column 16', at: ')' },
  { sql: 'SELECT name FROM employees', says: 'line 1, column 18', at: 'employees' },
  { sql: 'GRANT SELECT ON emp TO ada', says: 'Not supported yet', at: 'GRANT' },
];

for (const { sql, says, at } of FAULTS) {
  test(`"${says}" is underlined, and the trace before it still works`, async ({ lab }) => {
    await lab.run(JOIN);
    const steps = await lab.steps.allTextContents();
    await lab.run(sql);
    await expect(lab.error).toContainText(says);
    await expect(lab.editor.locator('.cm-lintRange-error').first()).toContainText(at);
    await expect(lab.editor).toHaveText(sql, { useInnerText: true });
    await expect(lab.steps).toHaveText(steps);
    await lab.goTo(2);
    await lab.button('Run this step').click();
    await expect(lab.card).toContainText('Same rows as step 0');
  });
}

test('a misspelt name is put right with one click', async ({ lab }) => {
  await lab.run('SELECT nmae FROM emp WHERE id = 3');
  await expect(lab.error).toContainText(/did you mean/i);
  await lab.button('Use name').click();
  await expect(lab.cells).toHaveText(['Cy']);
  await expect(lab.editor).toHaveText('SELECT name FROM emp WHERE id = 3');
  await expect(lab.error).toBeHidden();
});

test('a query that fails while it runs shows no rows, but keeps its trace', async ({ lab }) => {
  await lab.run('SELECT 1 / quota FROM dept');
  await expect(lab.error).toContainText('division by zero');
  await expect(lab.cells).toHaveCount(0);
  await expect(lab.plan).toContainText('quota');
});

test('files that are not Parquet are named, and do not stop the others', async ({ lab }) => {
  const truncated = readFileSync(tpch('nation.parquet')).subarray(0, 500);
  const bad = [scratchFile('fake.parquet', 'This is not Parquet.'), scratchFile('cut.parquet', truncated)];
  await lab.drop([...bad, tpch('region.parquet')]);
  await expect(lab.error).toContainText(['fake.parquet', 'cut.parquet']);
  await expect(lab.table('region')).toBeVisible();
  await expect(lab.table('fake')).toHaveCount(0);
});

test('a runaway product is stopped at a limit', async ({ lab }) => {
  await lab.drop([tpch('lineitem.parquet')]);
  await lab.start('SELECT * FROM lineitem a, lineitem b, lineitem c');
  await expect(lab.error).toContainText('Stopped at a limit', { timeout: 90_000 });
  await lab.run('SELECT count(*) FROM lineitem');
  await expect(lab.cells).toHaveText(['60175']);
});

test('a step that is over its budget is not an error', async ({ lab }) => {
  await lab.drop([tpch('orders.parquet')]);
  await lab.run(
    'SELECT count(*) FROM orders a, orders b, orders c WHERE a.o_orderkey = b.o_orderkey AND b.o_orderkey = c.o_orderkey',
  );
  await lab.button('Run this step').click();
  await expect(lab.card).toContainText('too much work to run');
  await expect(lab.error).toBeHidden();
  await expect(lab.cells).toHaveText(['15000']);
});

test('a long query shows progress, can be stepped through, and can be canceled', async ({ lab, page }) => {
  await lab.drop([tpch('lineitem.parquet')]);
  const worker = page.workers()[0];
  await lab.start(ENDLESS);
  await expect(lab.results).toContainText('rows handled');
  await lab.goTo(1);
  await lab.button('Cancel').click();
  await expect(lab.results).toContainText('Canceled');
  await expect(lab.error).toBeHidden();
  await lab.run('SELECT count(*) FROM lineitem');
  await expect(lab.cells).toHaveText(['60175']);
  expect(page.workers()[0] === worker, 'the worker was not replaced').toBe(true);
});

test('a new query replaces one that is still running', async ({ lab }) => {
  await lab.drop([tpch('lineitem.parquet')]);
  await lab.start(ENDLESS);
  await expect(lab.results).toContainText('rows handled');
  await lab.run(JOIN);
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
  await expect(lab.error).toBeHidden();
});
