// The grid of rows.
import { expect, scratchFile, test } from './playground.ts';

test('NULL, empty text and the text NULL differ, and numbers are exact', async ({ lab }) => {
  await lab.run("SELECT CAST(NULL AS TEXT), '', 'NULL', 9007199254740993, 0.10 + 0.20");
  const names = ['NULL, no value', 'Empty text', 'NULL', '9007199254740993', '0.30'];
  for (const [index, name] of names.entries()) await expect(lab.cells.nth(index)).toHaveAccessibleName(name);
  const font = (index: number) => lab.cells.nth(index).locator('span');
  await expect(font(0)).toHaveCSS('font-style', 'italic');
  await expect(font(2)).toHaveCSS('font-style', 'normal');
});

test('a long cell can be seen whole', async ({ lab, page }) => {
  const text = `${'long '.repeat(200)}end`;
  await lab.run(`SELECT '${text}' AS story`);
  await lab.cells.click();
  await expect(page.getByRole('group', { name: 'Cell' }).locator('pre')).toHaveText(text);
});

test('each of two million rows can be reached, while few are drawn', async ({ lab, page }) => {
  const numbers = Array.from({ length: 1500 }, (_, index) => index).join('\n');
  await lab.drop([scratchFile('numbers.csv', `n\n${numbers}\n`)]);
  await lab.run('SELECT a.n * 1500 + b.n + 1 AS k FROM numbers a, numbers b ORDER BY k');
  await expect(lab.results).toContainText('2,250,000 rows');
  const grid = lab.results.getByRole('grid');
  await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect(lab.cells.last()).toHaveText('2250000');
  await expect(lab.cells.last()).toBeInViewport();
  expect(await lab.cells.count()).toBeLessThan(60);
  await lab.cells.last().click();
  await page.keyboard.press('ArrowUp');
  await expect(grid.getByRole('gridcell', { selected: true })).toHaveText('2249999');
  await page.mouse.wheel(0, -24 * 100);
  await expect(lab.cells.filter({ hasText: '2249900' })).toBeInViewport();
});

test('the last of many columns can be reached', async ({ lab }) => {
  await lab.run(`SELECT ${Array.from({ length: 300 }, (_, index) => `${index} AS c${index}`).join(', ')}`);
  expect(await lab.cells.count()).toBeLessThan(60);
  await lab.results.getByRole('grid').evaluate((element) => element.scrollTo(element.scrollWidth, 0));
  await expect(lab.cells.last()).toHaveText('299');
});

test('a statement that is not a query says what it did', async ({ lab }) => {
  await lab.run('EXPLAIN SELECT name FROM emp');
  await expect(lab.results).toContainText('Scan emp');
});
