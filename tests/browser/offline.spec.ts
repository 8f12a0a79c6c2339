// One visit keeps the site for use without a network, and a deploy breaks no tab.
import { cpSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { DIST } from '../../scripts/site/paths.ts';
import type { OfflineState } from '../../web/ui/js/offline.ts';
import { comeBack, type Deployment, keptVersions, test as base, versionOf } from './deployment.ts';
import { expect, JOIN, type Playground, scratchFile } from './playground.ts';
import { answer, ready, saved, visit } from './storage.ts';

/** Every test also fails on an uncaught error in any tab. */
const test = base.extend({
  context: async ({ context }, use) => {
    const faults: string[] = [];
    context.on('weberror', (fault) => faults.push(String(fault.error())));
    await use(context);
    expect(faults).toEqual([]);
  },
});

test.use({ serviceWorkers: 'allow' });

async function reaches(page: Page, state: OfflineState): Promise<void> {
  await expect(page.locator('html')).toHaveAttribute('data-offline', state);
}

async function visitAndKeep(page: Page, url: string): Promise<Playground> {
  const lab = await visit(page, url);
  await reaches(page, 'ready');
  return lab;
}

async function reload(lab: Playground): Promise<void> {
  await lab.page.reload();
  await ready(lab);
}

async function goOffline(site: Deployment, page: Page): Promise<void> {
  site.shutDown();
  await page.context().setOffline(true);
}

/** The first import loads the formats module. */
async function importCsv(lab: Playground): Promise<void> {
  await lab.drop([scratchFile('rain.csv', 'day,mm\n1,5\n2,7\n')]);
  await answer(lab, 'SELECT sum(mm) FROM rain', ['12']);
  await saved(lab);
}

/** The file's text, or else its status, or 'unreachable'. */
function read(page: Page, url: string): Promise<string | number> {
  return page.evaluate(async (url) => {
    const response = await fetch(url).catch(() => undefined);
    return response?.ok ? response.text() : (response?.status ?? 'unreachable');
  }, url);
}

/** Looks for an update, and gives the state in which its worker ends. */
function tryUpdate(page: Page): Promise<string> {
  return page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    const found = new Promise((resolve) => registration.addEventListener('updatefound', resolve));
    await Promise.all([registration.update(), registration.installing ?? found]);
    const worker = registration.installing;
    await new Promise((resolve) => worker.addEventListener('statechange', resolve));
    return worker.state;
  });
}

test('after one visit, a reload and a new tab work with no network', async ({ site, page, context }) => {
  const lab = await visitAndKeep(page, site.url);
  await goOffline(site, page);

  await reload(lab);
  await reaches(page, 'ready');
  await lab.run(JOIN);
  await page.keyboard.press('ArrowRight');
  await expect(lab.position).toContainText('Step 1 of');
  await lab.button('Run this step').click();
  await expect(lab.results).toContainText('from step 1');
  await importCsv(lab);

  for (const ending of ['?from=slides#top', 'index.html?week=2']) {
    const tab = await visitAndKeep(await context.newPage(), site.url + ending);
    await answer(tab, 'SELECT count(*) FROM dept', ['3']);
  }
});

test('a class needs no network: a lesson with data, a broken rule, a link and a picture', async ({
  site,
  page,
}) => {
  const lab = await visitAndKeep(page, site.url);
  await goOffline(site, page);

  await page.goto(`${site.url}?week=4#lesson=04-reading-less&page=4`);
  await expect(lab.cells).toHaveText(['2646']);
  await lab.button('Share').click();
  const link = await lab.dialog.getByLabel('Link', { exact: true }).inputValue();
  await lab.button('Close').click();
  expect(await lab.saveAs('PNG')).toMatch(/\.png$/);
  await lab.button('Next page').click();
  await page.getByRole('button', { name: /^Force/ }).click();
  await expect(page.getByTestId('contrast')).toContainText('1 row lost');
  await page.goto(link);
  await expect(lab.cells).toHaveText(['2646']);
});

test('the first tab needs no reload to work offline, and keeps nothing before its result', async ({
  site,
  page,
}) => {
  await page.addInitScript(() => {
    const register = navigator.serviceWorker.register.bind(navigator.serviceWorker);
    navigator.serviceWorker.register = (...args) => {
      performance.mark('register');
      return register(...args);
    };
  });
  const lab = await visitAndKeep(page, site.url);
  const marks = await page.evaluate(() => performance.getEntriesByType('mark').map(({ name }) => name));
  expect(marks.indexOf('register')).toBeGreaterThan(marks.indexOf('first-result'));
  expect(marks).toContain('first-result');
  await goOffline(site, page);
  await importCsv(lab);
});

test('an old tab outlives a deploy and is told, and a reload gets the new version', async ({
  site,
  page,
}) => {
  site.write('lessons/old.md', 'old lesson');
  const first = site.publish();
  const lab = await visitAndKeep(page, site.url);
  const script = site.requests.find((url) => url.includes('/worker-'));

  site.remove('lessons/old.md');
  site.write('lessons/week 1.md', 'new lesson');
  const second = site.publishUpdate();
  site.requests.length = 0;
  await comeBack(page);
  await reaches(page, 'outdated');
  const modules = site.requests.filter((url) => url.endsWith('.wasm'));
  expect(modules, 'only what changed is downloaded').toEqual([expect.stringContaining('formats')]);
  expect(await keptVersions(page)).toEqual([first, second]);
  expect(await read(page, 'lessons/old.md')).toBe('old lesson');

  const restarted = page.waitForEvent('worker');
  await page.workers()[0].evaluate(() => reportError(new WebAssembly.RuntimeError('unreachable')));
  expect((await restarted).url()).toContain(script);
  await importCsv(lab);

  await goOffline(site, page);
  await reload(lab);
  await reaches(page, 'ready');
  expect(await versionOf(page)).toBe(second);
  await answer(lab, 'SELECT max(mm) FROM rain', ['7']);
  expect(await read(page, 'lessons/week%201.md')).toBe('new lesson');
  await expect.poll(() => keptVersions(page)).toEqual([second]);
});

test('a new tab gets a deploy at once, and the old version stays while a tab runs it', async ({
  site,
  page,
  context,
}) => {
  const old = await visitAndKeep(page, site.url);
  const first = await versionOf(page);
  const second = site.publishUpdate();
  const fresh = await visitAndKeep(await context.newPage(), site.url);
  expect(await versionOf(fresh.page)).toBe(second);
  await reaches(page, 'outdated');
  await importCsv(old);
  expect(await keptVersions(page)).toEqual([first, second]);

  await page.close();
  await reload(fresh);
  await expect.poll(() => keptVersions(fresh.page)).toEqual([second]);
});

const INTERRUPTIONS: Record<string, (site: Deployment) => void> = {
  'a download that breaks off': (site) => {
    site.fault = (url, response) => {
      if (url.includes('formats')) response.write('\0asm', () => response.destroy());
      return url.includes('formats');
    };
  },
  'a lesson of a later deploy': (site) => site.write('lessons/joins.md', 'third'),
  'a page of a later deploy': (site) => site.write('index.html', '<title>third</title>'),
};

for (const [name, interrupt] of Object.entries(INTERRUPTIONS)) {
  test(`an update that meets ${name} leaves the old version working`, async ({ site, page }) => {
    site.write('lessons/joins.md', 'first');
    const first = site.publish();
    const lab = await visitAndKeep(page, site.url);
    site.write('lessons/joins.md', 'second');
    site.publishUpdate();
    interrupt(site);
    expect(await tryUpdate(page)).toBe('redundant');
    expect(await keptVersions(page)).toEqual([first]);

    await goOffline(site, page);
    await reload(lab);
    await reaches(page, 'ready');
    expect(await versionOf(page)).toBe(first);
    expect(await read(page, 'lessons/joins.md')).toBe('first');
    await importCsv(lab);
  });
}

test('a server that hangs, stalls or fails gives way to the kept site', async ({ site, page }) => {
  const lab = await visitAndKeep(page, site.url);
  const troubles = [
    (response) => response.writeHead(503).end(),
    (response) => response.writeHead(200, { 'Content-Type': 'text/html' }).write('<!doctype html>'),
    () => undefined,
  ];
  for (const trouble of troubles) {
    site.fault = (_, response) => {
      trouble(response);
      return true;
    };
    await reload(lab);
    await reaches(page, 'ready');
    await answer(lab, 'SELECT count(*) FROM dept', ['3']);
  }
});

test('extra lessons work offline once they were fetched, until the server drops them', async ({
  site,
  page,
}) => {
  for (const name of ['early', 'later', 'dropped', 'unread']) site.write(`lessons/${name}.md`, name);
  await page.addInitScript(() => void fetch('lessons/early.md').then((response) => response.text()));
  await visitAndKeep(page, site.url);
  expect(await read(page, 'lessons/later.md')).toBe('later');
  site.write('lessons/later.md', 'edited');
  expect(await read(page, 'lessons/later.md')).toBe('edited');
  expect(await read(page, 'lessons/dropped.md')).toBe('dropped');
  site.remove('lessons/dropped.md');
  expect(await read(page, 'lessons/dropped.md')).toBe(404);

  await goOffline(site, page);
  expect(await read(page, 'lessons/early.md')).toBe('early');
  expect(await read(page, 'lessons/later.md')).toBe('edited');
  expect(await read(page, 'lessons/dropped.md')).toBe('unreachable');
  expect(await read(page, 'lessons/unread.md')).toBe('unreachable');
});

test('course pages and another site on the origin are left alone', async ({ site, page, context }) => {
  const others = ['../syllabus.html', 'notes.html', 'lessons/week1.html', 'assets/course.html'];
  for (const file of others) site.write(file, '<title>Course</title>');
  await visitAndKeep(page, site.url);
  const first = await versionOf(page);
  await page.evaluate(() => caches.open('course'));
  const tab = await context.newPage();
  for (const file of others) {
    expect((await tab.goto(site.url + file)).fromServiceWorker(), file).toBe(false);
  }
  cpSync(DIST, site.path('last-year'), { recursive: true });
  const nested = await visitAndKeep(tab, `${site.url}last-year/`);
  await tab.goto('about:blank');

  const second = site.publishUpdate();
  await page.reload();
  await reaches(page, 'ready');
  await expect.poll(() => keptVersions(page)).toEqual([first, second]);
  expect(await page.evaluate(() => caches.has('course'))).toBe(true);
  await goOffline(site, page);
  await visitAndKeep(tab, `${site.url}last-year/`);
  expect(await versionOf(tab)).toBe(first);
  await importCsv(nested);
});

test('a cache that something else deleted is filled again', async ({ site, page }) => {
  const lab = await visitAndKeep(page, site.url);
  await page.evaluate(async () => Promise.all((await caches.keys()).map((name) => caches.delete(name))));
  await reload(lab);
  await reaches(page, 'ready');
  await goOffline(site, page);
  await reload(lab);
  await importCsv(lab);
});

test('with too little room nothing is kept, until there is more', async ({ site, page, context }) => {
  const devtools = await context.newCDPSession(page);
  const { origin } = new URL(site.url);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 3_000_000 });
  const lab = await visit(page, site.url);
  await reaches(page, 'unavailable');
  expect(await keptVersions(page)).toEqual([]);
  await importCsv(lab);

  await devtools.send('Storage.overrideQuotaForOrigin', { origin });
  await comeBack(page);
  await reaches(page, 'ready');
});

const REFUSALS: Record<string, string> = {
  'has no service workers': 'delete Navigator.prototype.serviceWorker',
  'forbids a look at them': `Object.defineProperty(navigator, 'serviceWorker', {
    get() { throw new DOMException('', 'SecurityError'); } })`,
  'refuses to register one': `navigator.serviceWorker.register = async () => {
    throw new DOMException('', 'SecurityError'); }`,
};

for (const [name, script] of Object.entries(REFUSALS)) {
  test(`the page works in a browser that ${name}`, async ({ site, page }) => {
    await page.addInitScript(script);
    const lab = await visit(page, site.url);
    await reaches(page, 'unavailable');
    await answer(lab, 'SELECT count(*) FROM dept', ['3']);
  });
}
