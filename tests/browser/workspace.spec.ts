// All that the user made survives a reload and a crash, and two tabs keep their own.
import { readFileSync, rmSync } from 'node:fs';
import { chromium } from '@playwright/test';
import { launchOptions } from '../../scripts/site/chromium.ts';
import { DIST } from '../../scripts/site/paths.ts';
import { host } from '../../scripts/site/server.ts';
import { ENDLESS, expect, type Playground, scratchFile, test, tpch } from './playground.ts';
import { answer, choose, crash, ready, reload, saved, storage, visit } from './storage.ts';

const DRAWS = 'CREATE TABLE draws AS SELECT id, random() AS r FROM emp';

test('tables, views, constraints and settings survive a reload, and no statement runs again', async ({
  lab,
  page,
}) => {
  const nation = scratchFile('nation.parquet', readFileSync(tpch('nation.parquet')));
  await lab.drop([nation, scratchFile('rain.csv', 'day;mm\n1;5\n2;7\n')]);
  await lab.run(`${DRAWS}; ALTER TABLE draws ADD PRIMARY KEY (id); CREATE VIEW drawn AS SELECT r FROM draws;
    DROP TABLE bonus; ALTER TABLE dept RENAME TO teams; SET rules.factor_or = off; INSERT INTO rain VALUES (3, 1);
    SELECT max(r), (SELECT sum(mm) FROM rain), (SELECT max(n_name) FROM nation), (SELECT count(*) FROM teams)
    FROM drawn`);
  await expect(lab.cells).toHaveText([/^0\./, '13', 'VIETNAM', '3']);
  const cells = await lab.cells.allTextContents();
  await lab.button('Show or hide the explanation').click();
  await lab.button('Switch theme').click();
  await saved(lab);
  rmSync(nation);

  await reload(lab);
  await expect(lab.editor).toContainText('FROM drawn');
  await answer(
    lab,
    `SELECT max(r), (SELECT sum(mm) FROM rain), (SELECT max(n_name) FROM nation), 3 FROM drawn`,
    cells,
  );
  await reload(lab);
  await expect(lab.cells).toHaveText(cells);
  await expect(lab.table('bonus')).toBeHidden();
  await expect(lab.table('teams')).toBeVisible();
  await expect(lab.button('Rules 1 off')).toBeVisible();
  await expect(lab.card).toBeHidden();
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await lab.run('INSERT INTO draws VALUES (1, 0)');
  await expect(lab.error).toContainText('is a duplicate');
});

test('a script that ends in a query shows its rows again, and changes nothing again', async ({ lab }) => {
  await answer(lab, 'INSERT INTO bonus VALUES (1, 1); SELECT count(*) FROM bonus', ['4']);
  await reload(lab);
  await expect(lab.cells).toHaveText(['4']);
});

test('a replaced file is the one that comes back, and the old one leaves the store', async ({
  lab,
  page,
}) => {
  await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
  await reload(lab);
  await lab.drop([scratchFile('rain.csv', 'mm\n6\n')]);
  await reload(lab);
  await answer(lab, 'SELECT mm FROM rain', ['6']);
  expect((await storage(page)).blobs).toHaveLength(1);
});

test('a visit that changes nothing stores nothing', async ({ lab, page }) => {
  await lab.goTo(1);
  expect((await storage(page)).heads).toEqual([]);
});

test('work survives a crash of the tab, and a query that was running does not run again', async ({
  lab,
  page,
  context,
}) => {
  await lab.drop([tpch('lineitem.parquet')]);
  await lab.run(DRAWS);
  await lab.start(ENDLESS);
  await expect(lab.button('Cancel')).toBeVisible();
  await expect(page.getByTestId('saving')).toHaveText('Saved');
  await crash(page);

  const next = await visit(await context.newPage());
  await expect(next.editor).toHaveText(ENDLESS);
  await expect(next.notice).toBeHidden();
  await next.button('History').click();
  await expect(next.page.getByRole('menuitem').first()).toContainText('Not finished');
  await answer(next, 'SELECT count(*) FROM draws', ['4']);
});

test('work survives when the browser is killed, although the file has changed since', async ({ baseURL }) => {
  const launch = () =>
    chromium.launchPersistentContext(test.info().outputPath('profile'), { ...launchOptions(), baseURL });
  const first = await launch();
  const lab = await visit(first.pages()[0]);
  await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
  await answer(lab, 'INSERT INTO rain VALUES (2); SELECT sum(mm) FROM rain', ['7']);
  await saved(lab);
  const closed = first.waitForEvent('close');
  (await first.newCDPSession(lab.page)).send('Browser.crash').catch(() => undefined);
  await closed;
  scratchFile('rain.csv', 'mm\n100\n');

  const second = await launch();
  await answer(await visit(await second.newPage()), 'SELECT sum(mm) FROM rain', ['7']);
  await second.close();
});

test('tables that crashed the tab while they were restored wait until they are asked for', async ({
  lab,
  page,
  context,
}) => {
  await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
  await saved(lab);
  await page.route('**/planlab_formats*.wasm', () => undefined);
  await page.reload();
  await expect(lab.button('Cancel')).toBeVisible();
  await crash(page);

  const next = await visit(await context.newPage());
  await reload(next);
  await expect(next.page.getByTestId('waiting-table')).toContainText('the page crashed');
  await next.button('Try again').click();
  await answer(next, 'SELECT mm FROM rain', ['5']);
});

test('restoring can be canceled, and a table whose reader does not load is not lost', async ({
  lab,
  page,
  context,
}) => {
  const waiting = page.getByTestId('waiting-table');
  await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
  await saved(lab);
  await context.route('**/planlab_formats*.wasm', () => undefined);
  await page.reload();
  await lab.button('Cancel').click();
  await expect(waiting).toContainText('restoring was canceled');

  await context.route('**/planlab_formats*.wasm', (route) => route.fulfill({ status: 404 }));
  await lab.button('Try again').click();
  await expect(waiting).toContainText('404');
  await saved(lab);
  await context.unrouteAll({ behavior: 'ignoreErrors' });
  await reload(lab);
  await answer(lab, 'SELECT mm FROM rain', ['5']);
});

/** Each tab drops the table that they share, makes one of its own, and has it after a reload. */
async function diverge(first: Playground, second: Playground): Promise<void> {
  await answer(second, 'CREATE TABLE own AS SELECT mm + 2 AS n FROM rain; SELECT n FROM own', ['7']);
  await answer(first, 'CREATE TABLE own AS SELECT 1 AS n; DROP TABLE rain; SELECT n FROM own', ['1']);
  await reload(first);
  await reload(second);
  await expect(first.editor).toContainText('DROP TABLE rain');
  await answer(first, 'SELECT n FROM own', ['1']);
  await answer(second, 'SELECT n, mm FROM own, rain', ['7', '5']);
}

for (const hasLocks of [true, false]) {
  test(`two tabs keep their own work, ${hasLocks ? 'with' : 'without'} Web Locks`, async ({
    lab,
    page,
    context,
  }) => {
    if (!hasLocks)
      await context.addInitScript('delete Navigator.prototype.locks; delete Crypto.prototype.randomUUID');
    await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
    await reload(lab);
    // Like a duplicated tab, one that is opened by another starts with its session storage.
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open("./")')]);
    const second = await visit(popup);
    await expect(second.notice).toContainText('Workspace 1 is open in another tab');
    await diverge(lab, second);

    await choose(lab, 'Delete');
    await lab.button('Delete').click();
    await expect(lab.error).toContainText('open in another tab');
    await saved(second);
    await popup.close();
    await choose(lab, 'Open');
    await expect(lab.editor).toHaveText('SELECT n, mm FROM own, rain');
    await expect(lab.cells).toHaveText(['7', '5']);
    await choose(lab, 'Delete');
    await lab.button('Delete').click();
    await expect.poll(async () => (await storage(page)).heads.length).toBe(1);
  });
}

test('two tabs that both believe a workspace to be theirs do not overwrite each other', async ({
  lab,
  context,
}) => {
  await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
  await saved(lab);
  const page = await context.newPage();
  await page.addInitScript('navigator.locks.request = async (name, options, hold) => hold({})');
  const second = await visit(page);
  await second.write('SELECT 2');
  await saved(second);
  await lab.write('SELECT 1');
  await expect(lab.notice).toContainText('this tab goes on in a copy');
  await diverge(lab, second);
});

test('two sites under one origin keep their workspaces apart', async ({ page }) => {
  const site = await host({ '/one/': DIST, '/two/': DIST });
  const lab = await visit(page, `${site.origin}/one/`);
  await lab.run(DRAWS);
  await saved(lab);
  await visit(page, `${site.origin}/two/`);
  await expect(lab.table('draws')).toBeHidden();
  await page.goto(`${site.origin}/one/index.html`);
  await expect((await ready(lab)).table('draws')).toBeVisible();
  site.close();
});
