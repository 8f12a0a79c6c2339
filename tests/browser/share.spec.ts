// Links, the browser's history, and embedding.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import type { Browser } from '@playwright/test';
import { host } from '../../scripts/site/server.ts';
import { expect, fixture, JOIN, Playground, scratchFile, test, UNMATCHED } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

async function shared(lab: Playground, field = 'Link'): Promise<string> {
  await lab.button('Share').click();
  const text = await lab.dialog.getByLabel(field, { exact: true }).inputValue();
  await lab.button('Close').click();
  return text;
}

async function inFreshProfile(browser: Browser, url: string): Promise<Playground> {
  const page = await browser.newPage({ reducedMotion: 'reduce', serviceWorkers: 'block' });
  await page.goto(url);
  return new Playground(page);
}

test('a link opens in a fresh profile on the same step, with tables, options and switches', async ({
  lab,
  browser,
}) => {
  await lab.drop([fixture('pets.parquet'), scratchFile('secret.csv', 'pin\n1234\n')]);
  await lab.run(`CREATE TABLE größe (id BIGINT PRIMARY KEY, cm INT); INSERT INTO größe VALUES (1, 40), (2, NULL);
    CREATE VIEW tall AS SELECT * FROM größe WHERE cm > 1; SET rules.remove_project = off; SET planner.enable_hashjoin = off;
    SELECT t.cm, count(*) FROM tall t, pets, emp e WHERE t.id = e.id AND 1 = 1 GROUP BY t.cm`);
  await lab.goTo(4);
  const visitor = await inFreshProfile(browser, await shared(lab));
  await expect(visitor.position).toHaveText((await lab.position.textContent())!);
  await expect(visitor.steps).toHaveText(await lab.steps.allTextContents());
  await expect(visitor.nodes).toHaveText(await lab.nodes.allTextContents());
  await expect(visitor.cells).toHaveText(await lab.cells.allTextContents());
  await expect(visitor.page.getByLabel('Changes to the rules')).toContainText(
    /enable_hashjoin.*Remove a projection/,
  );
  await expect(visitor.table('secret')).toHaveCount(0);

  await visitor.page.keyboard.press('ArrowRight');
  await expect(visitor.page).toHaveURL(/#step=5&/);
  await visitor.page.reload();
  await expect(visitor.position).toContainText('Step 5 of');
  await visitor.page.close();
});

test('a link of version 1 opens', async ({ lab, page }) => {
  await page.goto(`./${readFileSync(path.join(import.meta.dirname, 'fixtures/link-1.txt'), 'utf8').trim()}`);
  await expect(lab.cells).toHaveText(['Omar', '2']);
  await expect(lab.position).toContainText('Step 2 of');
  await expect(page.getByLabel('Changes to the rules')).toContainText('Remove a projection');
});

test('a table that is too large is named on both ends, and its file completes the link', async ({
  lab,
  browser,
}) => {
  const rows = Array.from({ length: 6000 }, () => randomBytes(16).toString('hex'));
  const file = scratchFile('noise.csv', `word\n${rows.join('\n')}\n`);
  await lab.drop([file]);
  await lab.run('SELECT count(*) FROM noise WHERE 1 = 1');
  await lab.goTo(2);
  await lab.button('Share').click();
  await expect(lab.page.getByTestId('share-warning')).toContainText(/noise .* is too large to include/);
  const visitor = await inFreshProfile(
    browser,
    await lab.dialog.getByLabel('Link', { exact: true }).inputValue(),
  );
  await expect(visitor.notice).toContainText('noise was too large to be in this link. Drop noise.csv');
  await visitor.page.getByTestId('file-input').setInputFiles(file);
  await expect(visitor.table('noise')).toBeVisible();
  await visitor.page.getByTestId('run').click();
  await expect(visitor.cells).toHaveText(['6000']);
  await expect(visitor.position).toContainText('Step 2 of');
  await visitor.page.close();
});

test("a link never overwrites the visitor's workspace, unless it is kept beside it", async ({
  lab,
  page,
  context,
}) => {
  await lab.run("CREATE TABLE t AS SELECT 'theirs' AS a; SELECT * FROM t");
  const link = await shared(lab);
  await lab.run("UPDATE t SET a = 'mine'; SELECT * FROM t");
  await page.goto(link);
  await expect(lab.cells).toHaveText(['theirs']);
  await lab.run('DROP TABLE t; SELECT 7');
  await lab.button('Back to my workspace').click();
  await expect(lab.cells).toHaveText(['mine']);
  await page.close();

  const later = new Playground(await context.newPage());
  await later.page.goto(link);
  await expect(later.cells).toHaveText(['theirs']);
  await later.run('DELETE FROM t; SELECT 8');
  await later.open();
  await expect(later.cells).toHaveText(['mine']);
  await later.page.goto(link);
  await later.button('Keep it as a workspace').click();
  await expect(later.page.getByTestId('saving')).toHaveText('Saved');
  await later.page.reload();
  await expect(later.cells).toHaveText(['theirs']);
  await later.button('Workspace').click();
  await later.page.getByTestId('other-workspace').getByRole('button', { name: 'Open' }).click();
  await expect(later.cells).toHaveText(['mine']);
});

test('a damaged, oversized or newer link gets a clear message', async ({ lab, page, browser }) => {
  await lab.run(JOIN);
  const link = await shared(lab);
  const [start] = link.split('link=');
  const packed = (bytes: Buffer) => `${start}link=1.${deflateSync(bytes).toString('base64url')}`;
  const faults = [
    [link.slice(0, -9), 'damaged, or was cut short'],
    [`${link.slice(0, -60)}${link.at(-60) === 'A' ? 'B' : 'A'}${link.slice(-59)}`, 'damaged'],
    [`${start}link=%%%`, 'damaged'],
    [link.replace('link=1.', 'link=2.'), 'newer version'],
    [`${start}link=1.${'A'.repeat(300_000)}`, 'longer than any link'],
    [packed(Buffer.alloc(40 << 20)), 'unpacks to more than 32 MB'],
    [packed(Buffer.from('hello')), 'not a workspace'],
  ];
  for (const [url, message] of faults) {
    await page.goto(url);
    await expect(lab.error).toContainText(message);
    await expect(lab.cells).toHaveText(['Ada', 'Bo']);
    await lab.button('Dismiss').click();
  }
  const visitor = await inFreshProfile(browser, faults[0][0]);
  await expect(visitor.error).toContainText('This link cannot be opened');
  await expect(visitor.cells.first()).toBeVisible();
  await visitor.page.close();
});

test('Back and Forward go through the queries and switches, and not through each step', async ({
  lab,
  page,
}) => {
  await lab.run(JOIN);
  const entries = await page.evaluate(() => history.length);
  for (const step of [1, 2, 3]) await lab.goTo(step);
  await lab.run(UNMATCHED);
  await lab.goTo(1);
  const rule = (await lab.card.getByRole('heading').first().textContent())!;
  await lab.card.getByRole('switch').click();
  await expect(lab.steps.filter({ hasText: rule })).toHaveCount(0);
  await lab.idle();
  expect(await page.evaluate(() => history.length)).toBe(entries + 2);

  await page.goBack();
  await expect(lab.position).toHaveText(new RegExp(`Step 1 of .*${rule}`));
  await page.goBack();
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
  await expect(lab.position).toContainText('Step 3 of');
  await page.goForward();
  await expect(lab.cells).toHaveText(['Lab']);
  await expect(page.getByTestId('query-tab')).toHaveCount(2);
});

test('a trace is embedded in a course page, which keeps its scroll, focus and history', async ({
  lab,
  browser,
}) => {
  await lab.run(JOIN);
  await lab.goTo(2);
  const frame = (await shared(lab, 'Embedding code')).replace(' loading="lazy"', '');
  const file = scratchFile(
    'course/index.html',
    `<!doctype html><p style="height: 2000px">Week 5</p>${frame}`,
  );
  const course = await host({ '/': path.dirname(file) });
  const { page } = await inFreshProfile(browser, course.origin);
  const trace = page.frameLocator('iframe');
  await expect(trace.getByTestId('position')).toContainText('Step 2 of');
  const state = () => page.evaluate(() => [scrollY, document.activeElement?.tagName, history.length]);
  const [, , entries] = await state();
  expect(await state()).toEqual([0, 'BODY', entries]);
  await trace.getByRole('button', { name: 'Next step' }).click();
  await expect(trace.getByTestId('rule-card')).toContainText('Push filter below join');
  await expect(trace.getByRole('link', { name: 'Open in a full page' })).toHaveAttribute(
    'href',
    /^#step=3&link=/,
  );
  await expect(trace.getByRole('button', { name: 'Examples' })).toBeHidden();
  expect((await state())[2]).toBe(entries);
  await page.close();
  course.close();
});
