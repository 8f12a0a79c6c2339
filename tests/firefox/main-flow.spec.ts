// The main flow in Firefox, with a network and without.
import { comeBack, keptVersions, versionOf } from '../browser/deployment.ts';
import { expect, fixture, JOIN, scratchFile } from '../browser/playground.ts';
import { byId, type Tab, test } from './tab.ts';

async function addAndQueryFiles(tab: Tab): Promise<void> {
  await tab.addFiles([scratchFile('rain.csv', 'day,mm\n1,5\n2,7\n'), fixture('pets.parquet')]);
  await tab.shows('table', 'rain');
  await tab.shows('table', 'pets');
  await tab.idle();
  await tab.run('SELECT sum(mm), (SELECT sum(legs) FROM pets) FROM rain');
  await tab.showsCells(['12', '6']);
}

test('Firefox runs a typed query, steps through it, and shows its search and costs', async ({ tab }) => {
  await tab.shows('results', 'Same rows as step 0');
  await tab.run(JOIN);
  await tab.shows('editor', JOIN);
  await tab.shows('plan', "d.name = 'Eng'");
  await tab.showsCells(['Ada', 'Bo']);

  const last = (await tab.texts(byId('step'))).length - 1;
  const moves = [
    ['End', last],
    ['ArrowLeft', last - 1],
    ['Home', 0],
    ['ArrowRight', 1],
  ] as const;
  for (const [key, index] of moves) {
    await tab.page.keyboard.press(key);
    await tab.shows('position', `Step ${index} of`);
  }
  await tab.shows('rule-card', 'Why it is legal here');
  await tab.click('button', 'Run this step');
  await tab.shows('results', 'from step 1');
  await tab.showsCells(['Ada', 'Bo']);

  await tab.click('[role=tab]', 'Search');
  await tab.shows('graph-table', 'dept');
  await tab.click('[role=tab]', 'Physical');
  await tab.shows('total-cost', 'Estimated cost');
  await tab.shows('physical', 'TableScan');
});

test('Firefox takes a lesson, breaks a rule and opens a link', async ({ tab }) => {
  await tab.click('button', 'Lessons');
  await tab.click(byId('lesson-entry'), 'Simplifying, with NULL');
  await tab.showsCells(['Ada', 'Bo']);
  await tab.click('button', 'Next page');
  await tab.click(byId('choice'), 'Everyone');
  await tab.showsCells(['Ada', 'Bo', 'Cy']);
  await tab.click('button', 'Force');
  await tab.shows('contrast', '1 gained');

  await tab.click('button', 'Back to the sound plan');
  await tab.page.keyboard.press('Home');
  await tab.shows('position', 'Step 0 of');
  await tab.page.keyboard.press('ArrowRight');
  await tab.shows('position', 'Step 1 of');
  await tab.click('button', 'Share');
  const field = await tab.page.waitForSelector('[aria-label=Link]');
  const link = await field!.evaluate((own) => (own as HTMLInputElement).value);
  await tab.page.goto('about:blank');
  await tab.page.goto(link);
  await tab.shows('position', 'Step 1 of');
  await tab.showsCells(['Ada', 'Bo', 'Cy']);
});

test('Firefox reads CSV and Parquet and keeps them, with the server shut down', async ({ site, tab }) => {
  await tab.reaches('ready');
  site.shutDown();
  await addAndQueryFiles(tab);
  await tab.reload();
  await tab.reaches('ready');
  await tab.run('SELECT max(mm), max(name) FROM rain, pets');
  await tab.showsCells(['7', 'Tweety']);
});

test('in Firefox an old tab outlives a deploy, and a reload gets the new version', async ({ site, tab }) => {
  await tab.reaches('ready');
  const second = site.publishUpdate();
  await comeBack(tab.page);
  await tab.reaches('outdated');
  await addAndQueryFiles(tab);
  await tab.reload();
  await tab.reaches('ready');
  expect(await versionOf(tab.page)).toBe(second);
  await tab.showsCells(['12', '6']);
  await expect.poll(() => keptVersions(tab.page)).toEqual([second]);
});
