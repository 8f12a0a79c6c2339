// The main tabs, estimates beside the truth, and the Physical tab.
import { expect, JOIN, test, violations } from './playground.ts';

const CORRELATED =
  "SET planner.profile = 'textbook'; SELECT * FROM lesson.addr WHERE city = 7 AND country = 0";
const LOOKUP = 'SELECT id, day FROM shop_orders WHERE id < 20 ORDER BY id';

test('the main tabs open by key, and each has the arrow keys while it is open', async ({ lab, page }) => {
  await lab.run(JOIN);
  await page.keyboard.press('3');
  await expect(page.getByRole('tab', { name: 'Physical' })).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByTestId('total-cost')).toContainText('Estimated cost');
  await page.keyboard.press('ArrowDown');
  await expect(lab.nodes.first()).toHaveAttribute('aria-pressed', 'true');
  await page.getByRole('tab', { name: 'Physical' }).press('ArrowRight');
  await expect(page.getByRole('tab', { name: 'Plan map' })).toBeFocused();
  await page.keyboard.press('1');
  await expect(lab.position).toContainText('Step 0 of');
});

test('the last step is the search, with nothing marked and a way to its costs', async ({ lab, page }) => {
  await lab.run(JOIN);
  await page.keyboard.press('End');
  await expect(lab.card.getByRole('heading', { level: 2 })).toHaveText('Choose the cheapest plan');
  await expect(lab.plan).toContainText('TableScan');
  await expect(lab.plan.locator('.operator .sign')).toHaveCount(0);
  await lab.button('See the costs').click();
  await expect(page.getByTestId('physical')).toContainText('cost');
});

test('a bad estimate stands out, shows its formula, and gives way to the true count', async ({
  lab,
  page,
}) => {
  await lab.run(CORRELATED);
  await page.keyboard.press('End');
  await expect(lab.plan.getByRole('img', { name: '10× too low' })).toHaveText('↓10×');
  await lab.card.getByRole('button', { name: /10× too low/ }).click();
  await expect(page.getByTestId('working').getByRole('listitem').last()).toContainText(/10000.*= 10$/);
  await page.keyboard.press('Escape');
  await lab.button('Plan again with the true counts').click();
  await expect(page.getByTestId('hindsight')).toContainText('the same plan');
  await expect(lab.plan).toContainText('est 100 · 100 rows');
  expect(await violations(page)).toEqual([]);
  await lab.button('Undo').click();
  await expect(page.getByTestId('miss')).toHaveCount(1);
  await expect(page.getByTestId('hindsight')).toBeHidden();
});

test('a scan that a LIMIT stopped is no bad estimate', async ({ lab, page }) => {
  await lab.run('SELECT id FROM shop_orders LIMIT 3');
  await lab.button('Run this step').click();
  await expect(lab.card).toContainText('None is off');
  await expect(page.getByTestId('miss')).toHaveCount(0);
});

test('an operator shows its cost worked out and its rivals, and a switch plans again', async ({
  lab,
  page,
}) => {
  await lab.run(LOOKUP);
  await lab.openTab('Physical');
  const scan = lab.nodes.filter({ hasText: 'IndexScan' });
  await expect(scan).toContainText('sorted by');
  await scan.click();
  await expect(page.getByTestId('working')).toHaveCount(2);
  const candidates = page.getByRole('list', { name: 'Candidates' }).getByRole('listitem');
  await expect(candidates).toContainText(['IndexScan', 'Sort']);
  expect(await violations(page)).toEqual([]);

  const indexScans = page.getByRole('switch', { name: 'enable_indexscan' });
  await indexScans.click();
  await expect(lab.nodes).toContainText(['Sort', 'TableScan']);
  await expect(indexScans).toBeFocused();
  await expect(indexScans).not.toBeChecked();
  await page.getByRole('combobox', { name: 'profile' }).selectOption('textbook');
  await expect(page.getByTestId('total-cost')).toHaveText('Estimated cost 0');
  await lab.button('Reset').click();
  await expect(scan).toBeVisible();
});

test('the list has each operator with its order and its share, in the dark too', async ({ lab, page }) => {
  await lab.run(LOOKUP);
  await lab.openTab('Physical');
  await lab.button('List').click();
  const row = page.getByRole('table', { name: 'The chosen plan' }).getByRole('row', { name: /IndexScan/ });
  await expect(row.getByRole('cell')).toHaveText([/id$/, /\d/, '19', /\d/, /\d/, /%$/]);
  await lab.button('Switch theme').click();
  expect(await violations(page)).toEqual([]);
});

test('without the search, the tab says so and offers it back', async ({ lab, page }) => {
  await lab.run(`SET rules.choose_cheapest_plan = off; ${JOIN}`);
  await lab.openTab('Physical');
  await expect(page.getByTestId('physical')).toContainText('the search is off');
  await lab.button('Reset the planner').click();
  await expect(lab.nodes.first()).toContainText('Output');
});

test('an example opens on its tab with its note, and one without rows is not judged', async ({
  lab,
  page,
}) => {
  await lab.button('Examples').click();
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('menu')).toContainText('A comma join starts as 12 pairs');
  expect(await violations(page)).toEqual([]);
  await page.getByRole('menuitem', { name: 'Tables without rows' }).click();
  await expect(lab.results).toContainText('0 rows');
  await expect(page.getByRole('tab', { name: 'Physical' })).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByTestId('example-note')).toContainText('only statistics');
  await expect(page.getByText('no run can check the estimates')).toBeVisible();
  await expect(page.getByTestId('miss')).toHaveCount(0);
});

test('after EXPLAIN, the plan on the page says that it is an earlier one', async ({ lab, page }) => {
  const note = page.getByText('the plan of an earlier query');
  await lab.run('EXPLAIN SELECT * FROM bonus');
  await expect(note).toBeVisible();
  await lab.run(JOIN);
  await expect(note).toBeHidden();
});
