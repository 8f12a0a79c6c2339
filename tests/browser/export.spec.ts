// Results as files and on the clipboard.
import { readFileSync } from 'node:fs';
import { expect, type Playground, scratchFile, test, violations } from './playground.ts';

async function choose(lab: Playground, name: string): Promise<void> {
  await lab.results.getByRole('button', { name: 'Export' }).click();
  await lab.page.getByRole('menuitem', { name, exact: true }).click();
}

async function exported(lab: Playground, format: string): Promise<Buffer> {
  const [download] = await Promise.all([lab.page.waitForEvent('download'), choose(lab, format)]);
  return readFileSync(await download.path());
}

test('a download has the whole result, and the bar says so', async ({ lab }) => {
  await lab.run('SELECT n FROM generate_series(1, 100000) t(n) ORDER BY n DESC');
  const lines = (await exported(lab, 'CSV')).toString().trimEnd().split('\n');
  expect([lines.length, lines[1], lines.at(-1)]).toEqual([100_001, '100000', '1']);
  await expect(lab.results).toContainText('Exported 100,000 rows to result.csv');
});

test('JSON, Parquet and Arrow files can be dropped again', async ({ lab }) => {
  for (const format of ['JSON', 'Parquet', 'Arrow']) {
    await lab.run(`SELECT n, '<i>' || n AS "<b>" FROM generate_series(1, 500) t(n)`);
    await lab.drop([scratchFile(`from_${format}.${format.toLowerCase()}`, await exported(lab, format))]);
    await lab.run(`SELECT sum(n), max("<b>") FROM from_${format}`);
    await expect(lab.cells).toHaveText(['125250', '<i>99']);
  }
});

test('CSV for spreadsheets has no formulas, and is reached by the keyboard', async ({ lab, page }) => {
  await lab.run(`SELECT '=1+1' AS "@x", -5 AS n`);
  await lab.results.getByRole('button', { name: 'Export' }).focus();
  for (const key of ['Enter', 'ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
  expect(await violations(page)).toEqual([]);
  const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Enter')]);
  expect(readFileSync(await download.path(), 'utf8')).toBe("\ufeff'@x,n\r\n'=1+1,-5\r\n");
});

test('an export that fails says why, and leaves nothing in the next', async ({ lab }) => {
  await lab.run(`SELECT INTERVAL '1 day' * (200000 - n) AS span FROM generate_series(1, 200001) t(n)`);
  await choose(lab, 'Parquet');
  await expect(lab.error).toContainText('in the column span');
  await lab.run('SELECT 1 AS n');
  expect((await exported(lab, 'CSV')).toString()).toBe('n\n1\n');
});

test('Markdown reaches the clipboard with its markup escaped', async ({ lab, page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await lab.run(`SELECT '<img src=x>|y' AS "<b>"`);
  await choose(lab, 'Copy as Markdown');
  await expect(lab.results).toContainText('Copied 1 row as Markdown');
  const text = await page.evaluate(() => navigator.clipboard.readText());
  expect(text).toBe('| &lt;b&gt; |\n| --- |\n| &lt;img src=x&gt;\\|y |\n');
});

test('a copy that is refused or too large says so', async ({ lab, page }) => {
  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException('denied', 'NotAllowedError'));
  });
  await choose(lab, 'Copy as Markdown');
  await expect(lab.error).toContainText('did not let the result onto the clipboard');
  await lab.run(`SELECT repeat('x', 1000) FROM generate_series(1, 11000)`);
  await choose(lab, 'Copy as Markdown');
  await expect(lab.error.last()).toContainText('too large for the clipboard');
});
