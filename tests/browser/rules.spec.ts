// The Rules page, and rule programs.
import { expect, JOIN, test } from './playground.ts';

test('the rules can be narrowed by family and by words, and switched', async ({ lab, page }) => {
  await lab.button('Rules').click();
  const rules = page.getByTestId('rule');
  await expect(rules.nth(99)).toBeAttached();
  await page.getByRole('group', { name: 'Family' }).getByRole('button', { name: 'subqueries' }).click();
  await expect(page.getByRole('navigation', { name: 'All rules' }).getByRole('heading')).toHaveText([
    'subqueries',
  ]);
  await page.getByRole('searchbox').fill('not_in_to_anti_join');
  await expect(rules).toHaveCount(1);
  for (const checked of [false, true]) {
    await rules.getByRole('switch').click();
    await expect(page.getByTestId('rule-entry').getByRole('switch')).toBeChecked({ checked });
  }
  await page.getByRole('searchbox').fill('no such words');
  await expect(page.getByText('No rule matches.')).toBeVisible();
});

test('an entry has a picture and a counter-example, and opens where its rule fires', async ({
  lab,
  page,
}) => {
  await lab.button('Rules').click();
  await page.getByRole('searchbox').fill('not_in_to_anti_join');
  const entry = page.getByTestId('rule-entry');
  await expect(entry.locator('.declines')).toContainText('can be NULL');
  const [before, after] = await page.getByTestId('rule-picture').getByRole('figure').all();
  await expect(before).not.toContainText('Anti join');
  await expect(after).toContainText(/anti join/i);
  const title = await entry.getByRole('heading', { level: 2 }).innerText();
  await lab.button('Open example').click();
  await expect(lab.card.getByRole('heading', { level: 2 })).toHaveText(title);

  await lab.button('Rules').click();
  await lab.button('Open counter-example').click();
  await lab.idle();
  await expect(lab.card).toContainText('Matched but did not fire');
  await expect(lab.steps.filter({ hasText: title })).toHaveCount(0);
});

test('every entry is drawn', async ({ lab, page }) => {
  test.slow();
  await lab.button('Rules').click();
  const names = page.getByTestId('rule').getByRole('button');
  await expect(names.nth(99)).toBeAttached();
  for (const [index, title] of (await names.allTextContents()).entries()) {
    await names.nth(index).dispatchEvent('click');
    const entry = page.getByRole('article', { name: title, exact: true });
    await expect(entry.getByRole('figure'), title).toHaveCount(2);
  }
});

test('a program that loops is stopped, and its cycle is shown', async ({ lab, page }) => {
  await lab.run(`SET planner.program = 'split_conjunction; filter_into_join, extract_join_filter'; ${JOIN}`);
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
  await expect(page.getByText('Loop stopped: same plan as step')).toBeVisible();
  await lab.goTo((await lab.steps.count()) - 2);
  await expect(page.getByRole('list', { name: 'The cycle' })).toContainText('into join condition');
  await lab.button('Reset').click();
  await expect(page.getByText('Loop stopped')).toBeHidden();
});
