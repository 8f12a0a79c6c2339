// The plan map: sweeping constants, looking at a region's plan, and taking its values.
import type { Page } from '@playwright/test';
import { expect, type Playground, test, violations } from './playground.ts';

const LOOKUP = 'SELECT id, day, status FROM shop_orders WHERE id < 50';

async function openMap(lab: Playground, sql: string): Promise<void> {
  await lab.run(sql);
  await lab.openTab('Plan map');
}

async function finished(page: Page, points: string): Promise<void> {
  await expect(page.getByTestId('map-status')).toContainText(new RegExp(`at ${points} points`), {
    timeout: 60_000,
  });
}

test('sliding a constant flips an index scan to a table scan, and the value goes into the query', async ({
  lab,
  page,
}) => {
  await openMap(lab, `CREATE TABLE made_once (n INT); ${LOOKUP}`);
  await finished(page, '1\\d\\d');
  const plans = page.getByRole('list', { name: 'Plans' }).getByRole('button');
  await expect(plans.filter({ hasText: 'your query' })).toContainText('IndexScan');
  await expect(plans.last()).toContainText('to 24000');
  await expect(lab.nodes.last()).toContainText('IndexScan');
  expect(await violations(page)).toEqual([]);

  const map = page.getByRole('slider', { name: 'Plan map' });
  await map.hover({ position: { x: 340, y: 100 } });
  await expect(lab.nodes.last()).toContainText('TableScan');
  await lab.editor.hover();
  await expect(lab.nodes.last()).toContainText('IndexScan');
  await map.press('End');
  await expect(map).toHaveAttribute('aria-valuetext', /id < 24000: plan B/);
  await expect(lab.nodes.last()).toContainText('id < 24000');
  await map.press('Enter');
  await expect(lab.editor).toContainText('WHERE id < 24000');
  await expect(lab.results).toContainText('23,999 rows');
  await expect(plans.filter({ hasText: 'your query' })).toContainText('TableScan');
});

test('a range can be edited and made linear, and a wrong one is explained', async ({ lab, page }) => {
  await openMap(lab, LOOKUP);
  const end = page.getByRole('textbox', { name: 'Across: to' });
  await end.fill('9');
  await end.press('Enter');
  await finished(page, '10');
  await expect(page.getByRole('slider', { name: 'Plan map' })).toContainText('logarithmic');
  await lab.button('Linear').click();
  await expect(page.getByRole('slider', { name: 'Plan map' })).not.toContainText('logarithmic');
  await end.fill('many');
  await end.press('Enter');
  await expect(page.getByTestId('plan-map')).toContainText("'many' is not a number");
  await lab.button('Use the suggested range').click();
  await expect(end).toHaveValue('24000');
});

test('two constants make a grid, in which text takes the values of its column', async ({ lab, page }) => {
  await openMap(lab, `${LOOKUP} AND status = 'open'`);
  await lab.button('Linear').click();
  await page.getByRole('combobox', { name: 'Up: constant' }).selectOption({ index: 2 });
  await finished(page, `${33 * 4}`);
  await page.getByRole('slider', { name: 'Plan map' }).press('ArrowUp');
  await page.keyboard.press('End');
  await lab.button('Switch theme').click();
  expect(await violations(page)).toEqual([]);
  await lab.button('Put these values into the query').click();
  await expect(lab.editor).toContainText("id < 24000 AND status = 'returned'");
});

test('the map of a 17-table join can be stopped, looked at and left', async ({ lab, page }) => {
  const names = Array.from({ length: 17 }, (_, index) => `p${index}`);
  const links = names.slice(1).map((name, index) => `${name}.id = p${index}.id`);
  await openMap(
    lab,
    `SELECT max(${names.map((name) => `${name}.price`).join(' + ')})
     FROM ${names.map((name) => `shop_products ${name}`).join(', ')}
     WHERE p0.price < 9 AND p16.price > 3 AND ${links.join(' AND ')}`,
  );
  await page.getByRole('combobox', { name: 'Up: constant' }).selectOption({ index: 2 });
  const status = page.getByTestId('map-status');
  await expect(status).toContainText(/at [1-9]\d* of [\d,]+ points/, { timeout: 60_000 });
  await lab.button('Stop').click();
  await expect(status).toHaveAttribute('aria-busy', 'false');
  await page.getByRole('slider', { name: 'Plan map' }).press('End');
  await expect(lab.nodes.filter({ hasText: /p0\.price < 2\d\d/ })).toHaveCount(1, { timeout: 60_000 });
  await lab.button('Go on').click();
  await lab.run('SELECT 6 * 7');
  await expect(lab.cells).toHaveText(['42']);
  await expect(page.getByTestId('plan-map')).toContainText('This query has none');
});
