// Results as charts.
import type { Locator } from '@playwright/test';
import { expect, type Playground, test, violations } from './playground.ts';

async function draw(lab: Playground, sql: string): Promise<Locator> {
  await lab.run(sql);
  await lab.button('Chart').click();
  return lab.page.getByTestId('chart');
}

test('bars show their values, and markup stays text', async ({ lab, page }) => {
  const rows = `VALUES ('<img src=x>', 1.50), ('b', -2), ('c', NULL)`;
  const chart = await draw(lab, `SELECT * FROM (${rows}) t("<b>", pay)`);
  const picture = chart.getByRole('img', { name: 'Bar chart of pay by <b>' });
  await expect(picture).toContainText('<img src=x>');
  await expect(chart).toContainText('Left out: 1 row with NULL');
  expect(await violations(page)).toEqual([]);

  const { x, y } = (await picture.boundingBox())!;
  await page.mouse.move(x + 100, y + 50);
  await expect(chart.getByRole('tooltip').locator('p')).toHaveText(['<b>: <img src=x>', 'pay: 1.50']);
  await expect(chart.locator('img, b')).toHaveCount(0);
  await lab.button('Table').click();
  await expect(lab.cells).toHaveCount(6);
});

test('the pickers change the chart, and hold for the next run', async ({ lab }) => {
  const sql = `SELECT DATE '2024-01-01' + (n / 2)::INT AS day, 'c' || n % 2 AS city, n AS a, -n AS b
    FROM generate_series(0, 700) t(n)`;
  const chart = await draw(lab, sql);
  await expect(chart.getByRole('img', { name: 'Line chart of a by day' })).toContainText('2024-07');
  await expect(chart.getByRole('listitem')).toHaveText(['c0', 'c1']);

  await chart.getByLabel('Kind of chart').selectOption('Scatter');
  await chart.getByLabel('Y 2').selectOption('b');
  await chart.getByRole('combobox', { name: 'Series' }).selectOption('None');
  await lab.run(sql.replace('700', '70'));
  await expect(chart.getByRole('img', { name: 'Scatter chart of a, b by day' })).toBeVisible();
  await expect(chart.getByRole('listitem')).toHaveText(['a', 'b']);
});

test('a million rows are thinned, and the chart says so', async ({ lab }) => {
  const chart = await draw(lab, 'SELECT n, n * 37 % 1000 AS y FROM generate_series(1, 1000000) t(n)');
  await expect(chart).toContainText(/1,000,000 rows are thinned to [\d,]+ points/, { timeout: 60_000 });
});

test('a result without numbers or rows says why it has no chart', async ({ lab }) => {
  const chart = await draw(lab, 'SELECT name FROM emp');
  await expect(chart).toContainText('A chart needs a column of numbers');
  await lab.run('SELECT name, id FROM emp WHERE id < 0');
  await expect(chart).toContainText('There is nothing to draw');
});
