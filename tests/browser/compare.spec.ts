// Seeing the gain: the chart, an operator's rows, comparisons, and another order of the rules.
import { expect, JOIN, test } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

test('the chart has a bar for each step, counts them on request, and goes to one', async ({ lab, page }) => {
  await lab.run(JOIN);
  const chart = page.getByRole('slider', { name: 'The work of each step' });
  const steps = await lab.steps.count();
  await lab.button('Run all').click();
  for (const kind of ['estimated', 'real']) {
    await expect(chart.locator(`.${kind}`)).toHaveAttribute('d', new RegExp(`^(M[^M]+){${steps}}$`));
  }
  await expect(chart).toHaveAttribute('aria-valuetext', /^Step 0: .*really 25$/);
  const { width } = (await chart.boundingBox())!;
  await chart.locator('svg').click({ position: { x: (width * 2.5) / steps, y: 10 } });
  await expect(lab.position).toContainText('Step 2 of');
});

test('the rows of any operator open in the results', async ({ lab }) => {
  await lab.run(JOIN);
  await lab.node('Product').click();
  await lab.button('Show its rows').click();
  await expect(lab.results).toContainText('12 rows from Product in step 0');
  await expect(lab.results.getByRole('columnheader', { name: /d\.quota/ })).toBeVisible();
});

test('any two steps stand side by side, with what moved between them', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.openTab('Compare');
  await page.getByRole('button', { name: /^A: step 1,/ }).click();
  await page.getByRole('button', { name: /^B: step 3,/ }).click();
  await expect(page.getByRole('group', { name: 'Plan A' })).toContainText('Product');
  await expect(page.getByRole('group', { name: 'Plan B' }).locator('.line.moved')).toHaveText([
    /e\.dept_id = d\.id/,
  ]);
  await lab.button('Run every step').click();
  await expect(page.getByRole('row', { name: /Really handled/ }).getByRole('cell')).toHaveText(['25', /^14/]);
});

test('the traces of two queries are lined up by their rules', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.button('New query tab').click();
  await lab.run("SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE d.name = 'Eng' ORDER BY 1");
  await lab.openTab('Compare');
  await page.getByLabel('Compare with').selectOption({ label: 'The tab “Query 1”' });
  await expect(page.getByTestId('compared-step').and(page.locator('.alone'))).toHaveText([
    /Split AND/,
    /Turn filter/,
  ]);
  await expect(lab.node('Join')).toHaveCount(2);
  await expect(page.getByTestId('compare').locator('.operator.new')).toHaveCount(0);
});

test('phases and rules are reordered, and the two programs compared', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.button('Reorder').click();
  const [phases, rules] = [page.getByTestId('phase'), page.getByTestId('rule')];
  await lab.button('Move Split AND down').focus();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await expect(rules.nth(2)).toContainText('Split AND');
  await phases.filter({ hasText: 'Read less' }).dragTo(phases.first());
  await expect(phases.first()).toContainText('Read less');
  await lab.button('Apply and compare').click();
  await expect(page.getByRole('group', { name: 'Plan A' })).not.toContainText('Filter');
  await expect(page.getByRole('group', { name: 'Plan B' })).toContainText('Filter');
  await lab.openTab('Rewrite');
  await expect(page.getByLabel('Steps').getByRole('heading', { level: 3 }).first()).toHaveText('Read less');
  await lab.button('Run this step').click();
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
});
