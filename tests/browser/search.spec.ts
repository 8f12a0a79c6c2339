// The Search tab: stepping through the log, the graph and its subsets, alternatives, and strategies.
import type { Locator, Page } from '@playwright/test';
import { expect, type Playground, test, violations } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

const SHOP = `SELECT c.city, max(p.category) FROM shop_customers c, shop_orders o, shop_items i, shop_products p
  WHERE o.customer_id = c.id AND i.order_id = o.id AND i.product_id = p.id AND c.id < 20 GROUP BY c.city`;

const LOSER = '[data-standing=lost], [data-standing=pruned]';

/** A snowflake: four branches of four tables each, around one in the middle. */
function seventeenTables(): string {
  const joins = ['a', 'b', 'c', 'd'].flatMap((branch, turn) =>
    [1, 2, 3, 4].map((depth) => {
      const parent = depth === 1 ? 'hub' : `${branch}${depth >> 1}`;
      return `JOIN emp ${branch}${depth} ON ${branch}${depth}.id = ${parent}.dept_id + ${turn + depth}`;
    }),
  );
  return `SELECT count(*) FROM emp hub ${joins.join(' ')}`;
}

class Search {
  readonly page: Page;
  readonly position: Locator;
  readonly card: Locator;
  readonly groups: Locator;
  readonly tables: Locator;
  readonly selected: Locator;
  readonly changed: Locator;

  constructor(page: Page) {
    this.page = page;
    this.position = page.getByTestId('search-position');
    this.card = page.getByTestId('search-card');
    this.groups = page.getByTestId('search-group');
    this.tables = page.getByTestId('graph-table');
    this.selected = this.groups.filter({ has: page.locator('[aria-expanded=true]') });
    this.changed = page.locator('[data-testid=search-member][data-changed]');
  }

  table(name: string): Locator {
    return this.tables.filter({ has: this.page.getByText(name, { exact: true }) });
  }
}

async function open(lab: Playground, sql: string): Promise<Search> {
  await lab.run(sql);
  await lab.page.getByRole('tab', { name: 'Search' }).click();
  const search = new Search(lab.page);
  await expect(search.card).toContainText('The search is over');
  return search;
}

test('it opens on the finished search, and steps by key, button, slider and jump', async ({ lab, page }) => {
  const search = await open(lab, SHOP);
  await expect(search.card).toContainText(/DPhyp offered \d+ joins\./);
  await expect(search.groups).toHaveCount(10);
  await expect(search.selected.locator('[data-standing=winner]').first()).toBeInViewport();

  await page.keyboard.press('Home');
  await expect(search.position).toContainText('Event 1 of');
  await expect(search.card).toContainText('is made for');
  await page.keyboard.press('ArrowRight');
  await lab.button('Next event').click();
  await expect(search.position).toContainText('Event 3 of');

  await page.keyboard.press('x');
  await expect(search.card).toContainText('is pruned');
  await expect(search.changed).toContainText('pruned');
  await page.keyboard.press('Shift+W');
  await expect(search.card).toContainText('is now the best plan');
  await expect(search.changed).toContainText('winner');
  await expect(search.changed).toBeInViewport();

  await page.getByRole('slider', { name: 'Event' }).fill('25');
  await expect(search.position).toContainText('Event 25 of');
  await expect(page.locator('[data-testid=search-event][aria-current]')).toContainText('25');
});

test('tables that are picked in the graph find their subset', async ({ lab, page }) => {
  const search = await open(lab, SHOP);
  await search.table('c').click();
  await search.table('i').press('Enter');
  await expect(page.getByTestId('search-note')).toContainText('There is no group for');
  await search.table('o').click();
  await expect(search.selected.getByRole('rowheader')).toContainText(/^[cio] [cio] [cio] /);
  await expect(search.table('p')).toHaveClass(/outside/);
  await expect(page.locator('[data-testid=graph-edge].joining')).toHaveCount(1);
});

test('a loser is compared with the winner, and gives the same rows', async ({ lab, page }) => {
  const search = await open(lab, SHOP);
  await search.selected.locator(LOSER).first().getByRole('button').click();
  const trees = page.getByTestId('alternative').getByRole('figure');
  await expect(trees).toHaveCount(2);
  await expect(search.card).toContainText('Only in the alternative');
  await expect(trees.last()).not.toContainText('Output');
  await lab.button('Whole query').click();
  await expect(trees.last()).toContainText('Output');
  await lab.button('Outline').click();
  await trees
    .first()
    .getByRole('button', { name: /^Output/ })
    .click();
  await expect(search.card).toContainText('Winner’s Output');

  await lab.button('Run the query with it').click();
  await expect(page.getByTestId('versus')).toContainText('Rows handled');
  await expect(lab.results).toContainText('from an alternative');
  await expect(lab.results).toContainText('Same rows as the winner');
  await page.keyboard.press('Escape');
  await expect(search.selected).toBeVisible();
});

test('an alternative that is over the step budget says so', async ({ lab }) => {
  const search = await open(lab, `SET exec.step_row_limit = 100; ${SHOP}`);
  await search.selected.locator(LOSER).first().getByRole('button').click();
  await lab.button('Run the query with it').click();
  await expect(search.card).toContainText('too much work');
  await expect(lab.error).toBeHidden();
});

test('strategies show their costs, and choosing one or a profile plans again', async ({ lab, page }) => {
  const search = await open(lab, SHOP);
  const written = page.getByTestId('strategy').filter({ hasText: 'As written' });
  await expect(written.locator('.figure')).toHaveText(/\d/);
  const cost = await written.locator('.figure').innerText();
  await written.click();
  await expect(written).toHaveAttribute('aria-pressed', 'true');
  await expect(search.card).toContainText(`costs ${cost}`);
  await expect(search.groups).toHaveCount(7);
  await search.card.getByRole('combobox', { name: 'Profile' }).selectOption('textbook');
  await expect(search.card).toContainText('joins produce');
});

test('a query without joins shows the memo, and one with two blocks lets one choose', async ({
  lab,
  page,
}) => {
  const search = await open(lab, 'SELECT dept_id, count(*) FROM emp GROUP BY dept_id');
  await expect(search.tables.first()).toBeHidden();
  await expect(search.groups.filter({ hasText: 'HashAgg' })).toContainText('StreamAgg');

  await lab.run(`SELECT e.id FROM emp e JOIN dept d ON e.dept_id = d.id AND d.name > 'A'
    UNION ALL SELECT x.sal + y.id FROM emp x JOIN shop_orders y ON y.customer_id = x.id`);
  const blocks = page.getByRole('combobox', { name: 'Block of joins' });
  for (const [index, table] of ['d', 'y'].entries()) {
    await blocks.selectOption({ index });
    await expect(search.table(table)).toBeVisible();
  }
});

test('a search that is switched off is said to be', async ({ lab, page }) => {
  await open(lab, SHOP);
  await lab.run(`SET rules.choose_cheapest_plan = off; ${SHOP}`);
  await expect(page.getByRole('tabpanel')).toContainText('choose_cheapest_plan');
  await expect(page.getByTestId('search-event')).toHaveCount(0);
});

test('17 tables are all in view, and the page holds only a window of their search', async ({ lab, page }) => {
  const search = await open(lab, seventeenTables());
  await expect(search.tables).toHaveCount(17);
  for (const table of await search.tables.all()) await expect(table).toBeInViewport({ ratio: 0.99 });

  // All at once, so that most are made while the engine is still answering.
  await page.getByRole('slider', { name: 'Event' }).fill('3000');
  await page.evaluate(() => {
    for (let press = 0; press < 200; press++)
      window.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' }));
  });
  await expect(search.position).toContainText('Event 3,200 of');
  expect(await page.getByTestId('search-event').count()).toBeLessThanOrEqual(40);
  expect(await search.groups.count()).toBeLessThanOrEqual(24);

  await lab.button('Last event').click();
  await page.getByRole('combobox', { name: 'Size of the subsets' }).selectOption('17 tables');
  await expect(search.selected.getByRole('rowheader')).toContainText('in the plan');
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing in the Search tab in the ${colorScheme} theme`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    const search = await open(lab, SHOP);
    expect(await violations(page)).toEqual([]);
    await lab.button('Memo').click();
    await page.keyboard.press('Shift+X');
    await expect(search.changed).toBeVisible();
    expect(await violations(page)).toEqual([]);
    await search.changed.getByRole('button').click();
    await expect(page.getByTestId('versus')).toBeVisible();
    expect(await violations(page)).toEqual([]);
  });
}
