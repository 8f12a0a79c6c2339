// The query as a script for another engine.
import { readFileSync } from 'node:fs';
import { expect, type Playground, scratchFile, test, violations } from './playground.ts';

const JOIN = `SELECT e.name, e.sal / 7 AS part FROM emp e, dept d WHERE e.dept_id = d.id AND d.name = 'Eng'`;

async function open(lab: Playground): Promise<void> {
  await lab.button('Save as').click();
  await lab.page.getByRole('menuitem', { name: 'Take this query elsewhere' }).click();
}

async function choose(lab: Playground, name: string, label: string): Promise<void> {
  await lab.dialog.getByRole('combobox', { name }).selectOption({ label });
}

test('the script follows the dialect and the step, and can be downloaded', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.goTo(2);
  await open(lab);
  const script = page.getByTestId('script');
  await expect(script).toContainText('From planlab: step 2 of');
  await expect(script).toContainText('e.sal DIV');
  await expect(page.getByTestId('gap')).toHaveCount(0);
  expect(await violations(page)).toEqual([]);

  await choose(lab, 'Step', 'As written');
  await expect(script).toContainText('From planlab: the query as written');
  await choose(lab, 'Dialect', 'PostgreSQL');
  await expect(script).toContainText('CREATE TEMP TABLE emp');
  await expect(script).not.toContainText('bonus');
  const [download] = await Promise.all([page.waitForEvent('download'), lab.button('Download').click()]);
  expect(download.suggestedFilename()).toBe('query.postgres.sql');
  expect(readFileSync(await download.path(), 'utf8')).toContain(`'Ada'`);
});

test('what a dialect lacks is named, as text', async ({ lab, page }) => {
  await lab.run(`SELECT {'<b>': id} AS s FROM emp`);
  await open(lab);
  await choose(lab, 'Dialect', 'PostgreSQL');
  const gap = page.getByTestId('gap').filter({ hasText: 'The type STRUCT' });
  await expect(gap).toContainText('Cannot give the same rows');
  await expect(gap).toContainText('<b>');
  await choose(lab, 'Dialect', 'DuckDB');
  await expect(page.getByTestId('gap')).toHaveCount(0);
});

test('a dropped file is read by its name', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.drop([scratchFile('rain.csv', 'day,mm\n2024-01-31,2.5\n')]);
  await lab.run('SELECT sum(mm) FROM rain');
  await open(lab);
  await expect(page.getByTestId('script')).toContainText(`path 'rain.csv'`);
});
