// Fragments in the plan, and the Profile tab.
import { readFileSync } from 'node:fs';
import { ENDLESS, expect, test, tpch, violations } from './playground.ts';

const SPREAD = 'SET exec.workers = 2; SET planner.slice_target = 1000;\n';
const GROUPED = `${SPREAD}SELECT status, count(*) FROM shop_orders GROUP BY status ORDER BY 1`;

test('a profile has the states, a bar for each minor fragment, times and stages', async ({ lab, page }) => {
  await lab.run(GROUPED);
  await lab.openTab('Profile');
  await expect(page.getByTestId('profile-extent')).toHaveText(
    /3 major fragments, 4 minor fragments on 2 workers/,
  );
  await expect(page.getByTestId('state')).toHaveText(
    ['Preparing', 'Planning', 'Enqueued', 'Starting', 'Running', 'Completed'].map(
      (state) => new RegExp(state),
    ),
  );
  await expect(page.getByTestId('minor-fragment')).toHaveCount(4);
  await expect(page.getByTestId('skew')).toHaveCount(1);
  expect(await violations(page)).toEqual([]);

  const open = (view: string) =>
    page.getByTestId('profile').getByRole('button', { name: view, exact: true }).click();
  await open('Plan');
  await expect(page.getByTestId('profile')).toContainText(/24,000 rows.*kB/);
  await open('Operators');
  await expect(page.getByTestId('operator-time').filter({ hasText: 'shop_orders' })).toContainText('24,000');
  expect(await violations(page)).toEqual([]);
});

test('the executable plan runs in place of its SQL', async ({ lab }) => {
  await lab.run(GROUPED);
  const expected = await lab.cells.allTextContents();
  await lab.openTab('Profile');
  await lab.button('Stages').click();
  await lab.button('Executable').click();
  const text = lab.page.getByTestId('stage-text');
  await expect(text).toContainText('UnionExchange');
  await lab.run((await text.textContent())!);
  await expect(lab.page.getByTestId('query').first()).toContainText(/An executable plan.*2 workers/);
  await expect(lab.cells).toHaveText(expected);
});

test('a saved plan opens in a tab of its own, with its costs', async ({ lab, page }) => {
  await lab.run(GROUPED);
  const expected = await lab.cells.allTextContents();
  await lab.openTab('Profile');
  const [saved] = await Promise.all([page.waitForEvent('download'), lab.button('Save the plan').click()]);
  const buffer = readFileSync(await saved.path());
  await lab.run('SELECT 1');
  await page.getByTestId('file-input').setInputFiles({ name: 'plan.json', mimeType: 'text/plain', buffer });
  await expect(lab.card).toContainText('As submitted');
  await expect(lab.cells).toHaveText(expected);
  await lab.openTab('Physical');
  await expect(page.getByTestId('physical')).toContainText(/UnionExchange.*cost/);
  await lab.openTab('Play');
  await expect(page.getByTestId('play')).toContainText('runs as it stands');
});

test("an earlier query's plan runs under its own text", async ({ lab, page }) => {
  await lab.run('SELECT name FROM dept ORDER BY 1');
  await lab.run('SELECT sal FROM emp');
  await lab.openTab('Profile');
  await page.getByTestId('query').filter({ hasText: 'FROM dept' }).click();
  await expect(page.getByTestId('query').nth(1)).toHaveAttribute('aria-current', 'true');
  await lab.idle();
  await lab.button('Run this plan').click();
  await expect(lab.cells).toHaveText(['Eng', 'Lab', 'Ops']);
  await expect(lab.editor).toContainText('planlab plan');
});

test('leaving an example tells of the options that it has set', async ({ lab, page }) => {
  await lab.button('Examples').click();
  await page.getByRole('menuitem', { name: 'Two workers share a join' }).click();
  await expect(page.getByTestId('profile-extent')).toContainText('on 2 workers');
  await lab.button('New query tab').click();
  await expect(page.getByTestId('notice')).toContainText('exec.workers = 2 and planner.slice_target = 1000');
});

test("closing a query's tab cancels it", async ({ lab, page }) => {
  await lab.drop([tpch('lineitem.parquet')]);
  await lab.button('New query tab').click();
  await lab.start(SPREAD + ENDLESS);
  await expect.poll(() => page.workers().length).toBe(2);
  await page
    .getByRole('button', { name: /^Close / })
    .last()
    .click();
  await lab.run("SELECT DISTINCT state FROM sys.queries WHERE sql LIKE '%LIKE a.l_shipmode'");
  await expect(lab.cells).toHaveText([/^CANCEL/]);
});
