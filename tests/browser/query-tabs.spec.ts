// Query tabs and the history.
import { expect, JOIN, test } from './playground.ts';
import { answer, queryTabs, reload } from './storage.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

test('each tab keeps its text, its name and its changes to undo', async ({ lab, page }) => {
  await answer(lab, JOIN, ['Ada', 'Bo']);
  await lab.button('New query tab').click();
  await expect(lab.nodes).toHaveCount(0);
  await page.keyboard.type('SELECT 42');
  await lab.button('Query 2').dblclick();
  await page.keyboard.insertText(MARKUP);
  await page.keyboard.press('Enter');

  await lab.button('Query 1').click();
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
  await lab.write('SELECT 7');
  await page.keyboard.press('ControlOrMeta+Z');
  await expect(lab.editor).toHaveText(JOIN);
  await lab.button(MARKUP).click();

  await reload(lab);
  await expect(queryTabs(lab)).toHaveText(['Query 1', MARKUP]);
  await expect(lab.editor).toHaveText('SELECT 42');
  await expect(page.locator('img[src=x]')).toHaveCount(0);
});

test('text that is typed just before a reload is kept', async ({ lab, page }) => {
  await lab.write('SELECT ');
  await page.keyboard.type('12345');
  await page.reload();
  await expect(lab.editor).toHaveText('SELECT 12345');
});

test("an example replaces another example, and never the user's text", async ({ lab, page }) => {
  await lab.write('SELECT mine');
  for (const index of [1, 2]) {
    await lab.button('Examples').click();
    await page.getByRole('menuitem').nth(index).click();
    await lab.idle();
    await expect(queryTabs(lab)).toHaveCount(2);
    await lab.button('Query 1').click();
    await expect(lab.editor).toHaveText('SELECT mine');
  }
});

test('the history has each run with its outcome, and the text of closed tabs', async ({ lab, page }) => {
  await lab.run('DELETE FROM bonus');
  await lab.run(JOIN);
  await lab.run(`SELECT "${MARKUP}"`);
  await lab.write('SELECT never_run');
  await lab.button('Close Query 1').click();
  await expect(lab.editor).not.toContainText('never_run');

  await reload(lab);
  await lab.button('History').click();
  const entries = page.getByRole('menuitem');
  await expect(entries).toHaveText([
    /never_run.*Closed tab: Query 1/,
    /<img.*<img/,
    /2 rows in/,
    /3 rows deleted/,
  ]);
  await entries.first().click();
  await expect(lab.editor).toHaveText('SELECT never_run');
});
