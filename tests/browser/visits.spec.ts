// Going to a link or a lesson, and back, loses nothing.
import { expect, scratchFile, test } from './playground.ts';
import { choose, queryTabs, saved, setQuota, trap } from './storage.ts';

test.use({ reducedMotion: 'reduce' });

const LESSON = './#lesson=01-sql-to-algebra&page=6';

test('an address that a mail program has encoded leaves the stored tabs alone', async ({ lab, page }) => {
  await lab.run('SELECT 41 + 1');
  await saved(lab);
  await page.goto('about:blank');
  await page.goto('./#lesson%3D01-sql-to-algebra');
  await lab.button('Close the lesson').click();
  await expect(lab.editor).toHaveText('SELECT 41 + 1');
});

test("a student's attempt outlives a restart of the engine, and leaving the lesson", async ({
  lab,
  page,
}) => {
  await page.goto(LESSON);
  await expect(lab.cells).toHaveCount(12);
  await lab.idle();
  await lab.write('SELECT count(*) FROM bonus');
  await trap(page);
  await expect(page.getByText('Your tables and SQL are kept')).toBeVisible();
  await page.getByTestId('run').click();
  await expect(lab.cells).toHaveText(['3']);
  await expect(lab.button('Check my answer')).toBeVisible();

  await lab.button('Close the lesson').click();
  await expect(lab.cells).toHaveCount(4);
  await page.goBack();
  await expect(lab.cells).toHaveCount(12);
  await queryTabs(lab).first().click();
  await expect(lab.editor).toHaveText('SELECT count(*) FROM bonus');
});

test('Back undoes no later setting, and applies none of another workspace', async ({ lab, page }) => {
  const changes = page.getByLabel('Changes to the rules');
  await lab.run('SELECT 1');
  await lab.run('SET rules.fold_constants = off');
  await page.goto(LESSON);
  await expect(lab.cells).toHaveCount(12);
  await page.goBack();
  await expect(lab.cells).toHaveText(['1']);
  await expect(changes).toContainText('Fold constants');

  await choose(lab, 'Start another');
  await expect(lab.cells).toHaveCount(4);
  await lab.run('SET rules.remove_project = off; SELECT 2');
  await page.evaluate(() => history.go(-2));
  await page.waitForTimeout(1000);
  await expect(changes).toContainText('Remove a projection');
  await expect(changes).not.toContainText('Fold constants');
});

test('keeping a link asks first, if the work behind it is not saved', async ({ lab, page }) => {
  await lab.button('Share').click();
  const link = await lab.dialog.getByLabel('Link', { exact: true }).inputValue();
  await lab.button('Close').click();
  await setQuota(page, 1);
  await lab.run('CREATE TABLE mine AS SELECT 1 AS n; SELECT * FROM mine');
  await saved(lab, 'Not saved');
  await page.goto(link);
  await lab.button('Keep it as a workspace').click();
  await expect(page.getByText('Your present work is not saved, and would be lost.')).toBeVisible();
});

test('a link to text that has not run holds its tables, and not those of the last plan', async ({ lab }) => {
  await lab.drop([scratchFile('salaries.csv', 'n\n1\n'), scratchFile('marks.csv', 'n\n2\n')]);
  await lab.run('SELECT * FROM salaries');
  await lab.run('SET rules.fold_constants = off');
  await lab.write('SELECT * FROM marks');
  await lab.button('Share').click();
  await expect(lab.dialog).toContainText('marks');
  await expect(lab.dialog).not.toContainText('salaries');
});
