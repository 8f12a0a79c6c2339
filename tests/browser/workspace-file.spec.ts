// Exporting, importing and clearing a workspace, and opening what version 1 stored.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, type Playground, scratchFile, test } from './playground.ts';
import { answer, choose, queryTabs, ready, reload, saved, storage } from './storage.ts';

/** Users have data like these. They are never made anew: a new version gets fixtures of its own. */
const EXPORTED = path.join(import.meta.dirname, 'fixtures/workspace-1.planlab');
const STORED = path.join(import.meta.dirname, 'fixtures/storage-1.json');

async function expectVersion1(lab: Playground): Promise<void> {
  const { page } = lab;
  await expect(queryTabs(lab)).toHaveText(['Query 1', 'Totals']);
  await expect(lab.cells).toHaveText(['13.5', '25', '2', '3']);
  await expect(page.getByTestId('waiting-table')).toHaveText(/huge.*Drop huge.parquet again/);
  await expect(lab.table('bonus')).toBeHidden();
  await expect(lab.button('Rules 1 off')).toBeVisible();
  await expect(lab.card).toBeHidden();
  await lab.button('History').click();
  await expect(page.getByRole('menuitem').filter({ hasText: 'Closed tab: Query 3' })).toContainText(
    'SELECT draft',
  );
  await page.keyboard.press('Escape');

  await answer(lab, "SELECT value FROM sys.options WHERE name = 'exec.row_limit'", ['5000000']);
  await answer(lab, 'INSERT INTO desk (team) VALUES (2); SELECT max(id), max(floor) FROM desk', ['3', '1']);
  await answer(lab, 'DELETE FROM desk WHERE id = 1; SELECT count(*) FROM chair', ['0']);
  for (const broken of ['(team) VALUES (9)', '(team) VALUES (2)', '(floor) VALUES (9)', '(id) VALUES (2)']) {
    await lab.run(`INSERT INTO desk ${broken}`);
    await expect(lab.error).toContainText('violates');
  }
}

test('a workspace that version 1 exported opens whole', async ({ lab }) => {
  await lab.drop([EXPORTED]);
  await expectVersion1(lab);
});

test('a workspace that version 1 stored opens whole', async ({ lab, page }) => {
  await storage(page, JSON.parse(readFileSync(STORED, 'utf8')));
  await page.reload();
  await expectVersion1(await ready(lab));
});

test('a workspace is exported, cleared, and imported beside the present work', async ({ lab, page }) => {
  await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
  await answer(lab, 'INSERT INTO rain VALUES (2); SELECT sum(mm) FROM rain', ['7']);
  const [download] = await Promise.all([page.waitForEvent('download'), choose(lab, 'Export to a file')]);
  const file = scratchFile(download.suggestedFilename(), readFileSync(await download.path()));

  await choose(lab, 'Clear…');
  await lab.button('Cancel').click();
  await expect(lab.table('rain')).toBeVisible();
  await choose(lab, 'Clear…');
  await lab.button('Clear').click();
  await expect(lab.table('rain')).toBeHidden();
  await reload(lab);
  await expect(lab.editor).not.toContainText('rain');
  expect(JSON.stringify(await storage(page))).not.toMatch(/rain|"blob"/);

  await lab.run('CREATE TABLE mine (n INT)');
  await lab.button('Workspace').click();
  await page.getByTestId('workspace-input').setInputFiles(file);
  await expect(lab.notice).toContainText('Your earlier work is under Workspace');
  await expect(lab.cells).toHaveText(['7']);
  await saved(lab);
  scratchFile(path.basename(file), 'gone');
  await reload(lab);
  await answer(lab, 'SELECT sum(mm) FROM rain', ['7']);
  await choose(lab, 'Open');
  await expect(lab.table('mine')).toBeVisible();
});

test('a damaged or newer file is refused, and the present work stays', async ({ lab }) => {
  const bytes = readFileSync(EXPORTED);
  const flipped = (at: number) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));
  const cases: [Uint8Array, string][] = [
    [bytes.subarray(0, -1), 'it is cut off'],
    [bytes.subarray(0, 100), 'it is cut off'],
    [flipped(100), 'it is damaged'],
    [flipped(bytes.length - 1), 'it is damaged'],
    [Buffer.from('planlab workspace 2\nanything'), 'a newer version of planlab'],
    [Buffer.from('a,b\n1,2\n'), 'not a workspace'],
  ];
  await lab.run('CREATE TABLE mine (n INT)');
  for (const [index, [contents, message]] of cases.entries()) {
    await lab.drop([scratchFile(`bad-${index}.planlab`, Buffer.from(contents))]);
    await expect(lab.error).toHaveText(
      new RegExp(`bad-${index}.planlab could not be imported: .*${message}`),
    );
  }
  await expect(lab.table('mine')).toBeVisible();
});
