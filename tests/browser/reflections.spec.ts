// Reflections: the panel, the tab, and what the browser keeps of them.
import path from 'node:path';
import { expect, Playground, scratchFile, test, tpch, violations } from './playground.ts';
import { answer, crash, reload, saved, storage, trap, visit } from './storage.ts';

test.use({ reducedMotion: 'reduce' });

/** Users have data like this. It is never made anew. */
const VERSION_1 = path.join(import.meta.dirname, 'fixtures/reflections-1.planlab');
const PAY = 'ALTER TABLE emp CREATE AGGREGATE REFLECTION pay USING DIMENSIONS (dept_id) MEASURES (sal)';
const SOLD = `ALTER TABLE shop_items CREATE AGGREGATE REFLECTION sold
  USING DIMENSIONS (product_id, line) MEASURES (quantity)`;
const BY_LINE = 'SELECT line, avg(quantity) FROM shop_items WHERE product_id < 100 GROUP BY line ORDER BY 1';
/** It never ends, once `many` has the rows of lineitem. */
const SLOW = `CREATE TABLE many AS SELECT l_comment AS c FROM lineitem LIMIT 2;
  CREATE VIEW pairs AS SELECT a.c FROM many a, many b WHERE a.c || b.c NOT LIKE b.c;
  ALTER VIEW pairs CREATE AGGREGATE REFLECTION slow USING MEASURES (c);
  INSERT INTO many SELECT l_comment FROM lineitem`;

const verdicts = (lab: Playground) => lab.page.getByTestId('verdict');
const entry = (lab: Playground, name: string) => lab.page.getByTestId('reflection').filter({ hasText: name });

async function openPanel(lab: Playground): Promise<void> {
  await lab.useTable('emp', 'Reflect');
  await expect(lab.dialog).toContainText('New reflection');
}

test('the panel creates, switches, refreshes and drops, and the plan follows', async ({ lab }) => {
  await answer(lab, 'SELECT count(*) FROM emp WHERE dept_id = 1', ['2']);
  await lab.openTab('Reflections');
  await lab.button('Create a reflection').click();
  for (const tick of ['Sort: dept_id', 'Sum: sal']) await lab.dialog.getByLabel(tick).check();
  await lab.dialog.getByLabel('Name', { exact: true }).fill('<b>pay');
  await expect(lab.page.getByTestId('new-reflection')).toHaveText(
    'ALTER TABLE emp CREATE AGGREGATE REFLECTION "<b>pay" USING DIMENSIONS (dept_id) MEASURES (sal (SUM)) LOCALSORT BY (dept_id)',
  );
  await lab.button('Create reflection').click();
  await expect(entry(lab, '<b>pay')).toContainText(/active.*3 rows/);
  await expect(verdicts(lab)).toHaveText(['<b>pay chosen']);
  await lab.dialog.getByLabel('Dimension: name').check();
  await lab.button('Create reflection').click();
  await expect(lab.dialog.getByRole('alert')).toContainText('already');

  const use = lab.dialog.getByRole('switch');
  await use.click();
  await expect(verdicts(lab)).toHaveText(['<b>pay disabled']);
  await expect(use).toBeFocused();
  await use.click();
  await expect(verdicts(lab)).toHaveText(['<b>pay chosen']);

  await lab.button('Close').click();
  await answer(lab, "INSERT INTO emp VALUES (9, 'Ed', 1, 5); SELECT count(*) FROM emp WHERE dept_id = 1", [
    '3',
  ]);
  await expect(lab.page.getByTestId('search-card')).toContainText('It is stale: emp has 1 new row');
  await lab.button('Manage').click();
  await lab.button('Refresh').click();
  await expect(entry(lab, 'pay')).toContainText(/active.*incremental: emp has 1 new row/);
  await expect(verdicts(lab)).toHaveText(['<b>pay chosen']);
  await expect(lab.page.getByRole('gridcell', { includeHidden: true })).toHaveText(['3']);
  await lab.button('Drop').click();
  await expect(lab.dialog).toContainText('None yet');
  await expect(verdicts(lab)).toHaveCount(0);
  await lab.page.keyboard.press('Escape');
  await expect(lab.dialog).toBeHidden();
});

test('the tab explains a match and a miss, and runs the query with and without', async ({ lab, page }) => {
  await lab.run(
    `${PAY}; ${SOLD}; ALTER TABLE shop_items CREATE RAW REFLECTION thin USING DISPLAY (line); ${BY_LINE}`,
  );
  const rows = await lab.cells.allTextContents();
  await lab.goTo((await lab.steps.count()) - 1);
  await lab.button('See what became of each reflection').click();
  await expect(verdicts(lab)).toHaveText(['sold chosen', 'thin considered', 'pay unused']);
  await expect(page.getByTestId('reflection-tally')).toHaveText('2 considered, 1 matched, 1 chosen');
  const [card, halves] = [
    page.getByTestId('search-card'),
    page.getByTestId('reflections').getByRole('figure'),
  ];
  await expect(card).toContainText(/filtered by .*product_id < 100.*rolled up by line.*a sum over a count/);
  await expect(halves).toHaveText([
    /This part of the query.*shop_items/,
    /What the reflection holds.*shop_items/,
  ]);
  await page.keyboard.press('ArrowRight');
  await expect(halves.last()).toContainText(/What can stand for it.*sold/);

  await lab.button('Run with and without').click();
  await expect(card).toContainText('Same rows as without it');
  await expect(halves).toHaveText([/Without reflections.*shop_items/, /With this one.*sold/]);
  await expect(lab.cells).toHaveText(rows);
  const handled = await card
    .getByRole('row', { name: /Rows handled/ })
    .getByRole('cell')
    .allTextContents();
  const [without, withIt] = handled.map((text) => parseInt(text.replaceAll(',', '')));
  expect(without).toBeGreaterThan(5 * withIt);

  await page.keyboard.press('ArrowDown');
  await expect(card).toContainText(/which the reflection does not store.*FIELD_MISSING/);
  await expect(lab.button('Substitute')).toBeDisabled();
  await expect(lab.button('Run with and without')).toHaveCount(0);
});

test('a recommendation from the history is created in one click, and serves other constants', async ({
  lab,
  page,
}) => {
  const sales = (country: string) => `SELECT status, count(*) FROM shop_orders o
    JOIN shop_customers c ON c.id = o.customer_id WHERE country = '${country}' GROUP BY 1 ORDER BY 1`;
  await lab.run(sales('Spain'));
  const rows = await lab.cells.allTextContents();
  await lab.run(sales('France'));
  await openPanel(lab);
  await expect(page.getByTestId('recommendation')).toHaveText([/est\. .* rows, .*B.*× cheaper.*× cheaper/]);
  await lab.button('Create').click();
  await expect(entry(lab, 'shop_orders_by_status')).toContainText('active');
  await expect(page.getByTestId('advice')).toContainText('Nothing to add');
  await lab.button('Close').click();
  await answer(lab, sales('Spain'), rows);
  await lab.openTab('Reflections');
  await expect(verdicts(lab)).toHaveText([/chosen/]);
});

test('a reflection of a file outlasts a reload and a trap, and its data goes when it is dropped', async ({
  lab,
  page,
}) => {
  const total = 'SELECT sum(mm) FROM rain';
  const blobs = async () => (await storage(page)).blobs.length;
  await lab.drop([scratchFile('rain.csv', 'town,mm\na,5\na,2\nb,1\n')]);
  await lab.run('ALTER TABLE rain CREATE AGGREGATE REFLECTION wet USING DIMENSIONS (town) MEASURES (mm)');
  await reload(lab);
  await trap(page);
  await expect(lab.notice).toContainText('restarted');
  await answer(lab, total, ['8']);
  await answer(lab, 'SELECT state, hits FROM sys.reflections', ['active', '1']);

  await lab.drop([scratchFile('rain.csv', 'town,mm\na,5\na,2\nb,9\n')]);
  await reload(lab);
  await answer(lab, total, ['16']);
  await answer(lab, 'SELECT state FROM sys.reflections', ['stale']);
  await saved(lab);
  const before = await blobs();
  await lab.run('ALTER TABLE rain DROP REFLECTION wet');
  await expect.poll(blobs).toBe(before - 1);
});

test('a refresh that is canceled, or whose tab dies, leaves the reflection as it was', async ({
  lab,
  page,
  context,
}) => {
  const standing = 'SELECT state, row_count, files FROM sys.materializations';
  await lab.drop([tpch('lineitem.parquet')]);
  await lab.run(SLOW);
  await openPanel(lab);
  await lab.button('Refresh').click();
  await expect(lab.dialog.getByRole('progressbar')).toBeVisible();
  await lab.dialog.getByRole('button', { name: 'Cancel' }).click();
  await expect(lab.dialog.getByRole('status')).toHaveText('Canceled.');
  await lab.button('Close').click();
  await answer(lab, standing, ['stale', '1', '1']);

  await saved(lab);
  await lab.start('ALTER VIEW pairs REFRESH REFLECTIONS');
  await expect(lab.results).toContainText('handled');
  await crash(page);
  await page.close();
  await answer(await visit(await context.newPage()), standing, ['stale', '1', '1']);
});

test('a link holds the reflection that its plan reads, and no other', async ({ lab, browser }) => {
  await lab.run(`${PAY}; ALTER TABLE dept CREATE RAW REFLECTION secret USING DISPLAY (name)`);
  await lab.run('SELECT sum(sal) AS secret FROM emp');
  await lab.openTab('Reflections');
  await lab.button('Share').click();
  await expect(lab.dialog).toContainText('all rows of the reflection pay,');
  const page = await browser.newPage({ serviceWorkers: 'block' });
  await page.goto(await lab.dialog.getByLabel('Link', { exact: true }).inputValue());
  await expect(verdicts(new Playground(page))).toHaveText(['pay chosen']);
  await page.close();
});

test('reflections that version 1 stored open, are used, and take in new rows', async ({ lab }) => {
  await lab.drop([VERSION_1]);
  await expect(lab.table('visit')).toBeVisible();
  const states = ['by_day', 'active', 'by_ward', 'active', 'off', 'disabled', 'old', 'stale'];
  await answer(lab, 'SELECT name, state FROM sys.reflections ORDER BY 1', states);
  await answer(lab, 'SELECT sum(fee) FROM visit', ['4501.50']);
  await answer(lab, 'SELECT fee FROM visit WHERE id = 7', ['1.50']);
  await answer(lab, 'SELECT name FROM sys.reflections WHERE hits > 0 ORDER BY 1', ['by_day', 'by_ward']);
  await lab.run(`INSERT INTO visit VALUES (4000, 1, '2024-03-01', 2); ALTER VIEW billed REFRESH REFLECTIONS`);
  await answer(lab, "SELECT refresh FROM sys.materializations WHERE reflection = 'by_ward'", ['incremental']);
  await answer(lab, 'SELECT sum(fee) FROM visit', ['4503.50']);
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing in the tab and the panel in the ${colorScheme} theme`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    await lab.run('SELECT status, count(*) FROM shop_orders GROUP BY 1');
    await lab.run(`${PAY}; ${SOLD}; DELETE FROM emp WHERE id = 4; ${BY_LINE}`);
    await lab.openTab('Reflections');
    await lab.button('Run with and without').click();
    await expect(page.getByTestId('versus')).toContainText('Time');
    expect(await violations(page)).toEqual([]);
    await lab.button('Manage').click();
    await expect(page.getByTestId('recommendation').first()).toBeVisible();
    expect(await violations(page)).toEqual([]);
  });
}
