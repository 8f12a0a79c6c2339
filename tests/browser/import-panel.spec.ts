// The import panel, the file inspector, and what a scan says that it read.
import { expect, fixture, scratchFile, test, violations } from './playground.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

test.use({ reducedMotion: 'reduce' });

test('a changed choice shows in the preview, and reaches the table only with Apply', async ({ lab }) => {
  await lab.drop([scratchFile('codes.csv', 'code,n\n7,1\n8,2\n')]);
  await lab.run('SELECT * FROM codes');
  const type = lab.dialog.getByLabel('Type of code', { exact: true });
  await lab.useTable('codes', 'Settings');
  await type.selectOption('DATE');
  await expect(lab.dialog.getByRole('alert')).toContainText('7');
  await expect(lab.button('Apply')).toBeDisabled();
  await lab.button('Cancel').click();

  await lab.useTable('codes', 'Settings');
  await type.selectOption('Other…');
  await lab.dialog.getByLabel('Type of code: another value').fill('DECIMAL(4,1)');
  await lab.page.keyboard.press('Enter');
  await expect(lab.dialog.getByRole('cell')).toHaveText(['7.0', '1', '8.0', '2']);
  await lab.button('Apply').click();
  await expect(lab.arrival).toContainText('codes read again');
  await expect(lab.cells).toHaveText(['7.0', '1', '8.0', '2']);
});

test('a new separator drops the types of columns that are gone', async ({ lab }) => {
  await lab.drop([scratchFile('codes.csv', 'code,grade\n7,a\n')]);
  await lab.button('Import settings').click();
  await lab.dialog.getByLabel('Type of code').selectOption('DOUBLE');
  await lab.dialog.getByLabel('Separator').selectOption('Semicolon');
  await expect(lab.dialog.getByRole('cell').last()).toHaveText('7,a');
  await lab.button('Detect all again').click();
  await expect(lab.dialog.getByRole('cell')).toHaveText(['7', 'a']);
});

test("a loaded table shows the whole file's types, and a late fault keeps it as it is", async ({ lab }) => {
  await lab.drop([scratchFile('late.csv', `code,n\n${'1,1\n'.repeat(600_000)}A7,1\n`)]);
  await lab.run('DELETE FROM late WHERE n = 1');
  await lab.useTable('late', 'Settings');
  await expect(lab.dialog).toContainText('SQL made to late will be lost');
  const type = lab.dialog.getByLabel('Type of code');
  await expect(type.locator(':checked')).toHaveText('VARCHAR (auto)');
  await type.selectOption('BIGINT');
  await lab.button('Apply').click();
  await expect(lab.dialog.getByRole('alert')).toContainText('A7');
  await lab.page.keyboard.press('Escape');
  await expect(lab.table('late').getByRole('button').first()).toHaveText('late 0');
});

test('a file that is refused can be read as another format', async ({ lab }) => {
  await lab.drop([scratchFile('pets.parquet', 'name,legs\nRex,4\n')]);
  await lab.error.getByRole('button', { name: 'Import settings' }).click();
  await lab.dialog.getByLabel('Format', { exact: true }).selectOption('=csv');
  await expect(lab.dialog.getByRole('cell')).toHaveText(['Rex', '4']);
  await lab.button('Apply').click();
  await expect(lab.table('pets')).toHaveText('pets 1');
  await expect(lab.error).toBeHidden();
});

test('the panel repeats a fault that lies beyond its rows, and a choice gets past it', async ({ lab }) => {
  await lab.drop([scratchFile('ragged.csv', `a,b\n${'1,2\n'.repeat(50_000)}1,2,3\n1,2\n`)]);
  await lab.error.getByRole('button', { name: 'Import settings' }).click();
  await expect(lab.dialog.getByRole('alert')).toContainText(/line 50,?002/);
  await lab.dialog.getByLabel('Rows of the wrong length').selectOption('Leave out');
  await lab.button('Apply').click();
  await expect(lab.table('ragged')).toHaveText('ragged 50,001');
});

test('a thousand columns are shown a page at a time', async ({ lab }) => {
  const numbers = Array.from({ length: 1000 }, (_, index) => index + 1);
  await lab.drop([scratchFile('wide.csv', `c${numbers.join(',c')}\n${numbers.join(',')}\n`)]);
  await lab.button('Import settings').click();
  await lab.button('Last page').click();
  await expect(lab.dialog).toContainText('Columns 976–1,000 of 1,000');
  await expect(lab.dialog.getByRole('cell').last()).toHaveText('1000');
});

test('markup stays text in the news, the panel and the inspector', async ({ lab, page }) => {
  const injected = page.locator('img[src=x], b');
  await lab.drop([scratchFile(`${MARKUP}.csv`, `${MARKUP},n\n<b>bold</b>,1\n`)]);
  await expect(lab.arrival).toContainText(`${MARKUP}.csv`);
  await lab.button('Import settings').click();
  await expect(lab.dialog.getByRole('columnheader').first()).toContainText(MARKUP);
  await expect(lab.dialog.getByRole('cell').first()).toHaveText('<b>bold</b>');
  await expect(injected).toHaveCount(0);

  await lab.drop([
    fixture('pets.xlsx'),
    fixture('readings.parquet'),
    scratchFile(`${MARKUP}.parquet`, 'PAR1'),
  ]);
  await expect(lab.error).toContainText(MARKUP);
  await expect(lab.arrival.nth(1)).toContainText('<img src=x>');
  await lab.useTable('pets', 'Settings');
  await lab.dialog.getByLabel('Sheet').selectOption('<img src=x>');
  await expect(lab.dialog.getByRole('cell').first()).toHaveText('<b>Porto</b>');
  await expect(injected).toHaveCount(0);
  await lab.button('Cancel').click();

  await lab.useTable('readings', 'Inspect');
  await lab.dialog.getByRole('combobox').selectOption(MARKUP);
  await expect(lab.dialog).toContainText('<b>001');
  await expect(injected).toHaveCount(0);
});

test('the inspector lists row groups with their bounds, and the columns of one', async ({ lab }) => {
  await lab.drop([fixture('readings.parquet')]);
  await lab.useTable('readings', 'Inspect');
  await expect(lab.dialog).toContainText('600 rows · 60 row groups · 1 file');
  await lab.button('Next page').click();
  const cellsOf = (name: string) => lab.dialog.getByRole('row', { name }).getByRole('cell');
  await expect(cellsOf('Group 60')).toContainText(['10', '590', '599', '0', 'ZSTD', 'PLAIN']);
  await lab.button('Group 60').click();
  await expect(cellsOf(MARKUP)).toContainText(['BYTE_ARRAY', '<b>591', '<b>599', '1']);
});

test('a scan says what it read and skipped, and a run moves no operator', async ({ lab, page }) => {
  await lab.drop([fixture('readings.parquet')]);
  await lab.run('SELECT id FROM readings WHERE id BETWEEN 15 AND 24');
  const scan = lab.nodes.filter({ hasText: 'Scan' });
  const before = await scan.locator('.box').boundingBox();
  await lab.button('Run this step').click();
  await expect(scan).toContainText(/60( of |\/)60/);
  expect(await scan.locator('.box').boundingBox()).toEqual(before);

  await lab.button('Last step').click();
  await expect(scan).toContainText(/\b2( of |\/)60/);
  await scan.click();
  const details = page.getByRole('region', { name: 'Operator details' });
  await expect(details).toContainText(/Skipped by statistics\s*58/);
  await lab.button('Inspect the file').click();
  await expect(lab.dialog).toContainText('60 row groups');
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing about imports in the ${colorScheme} theme`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 1024, height: 768 });
    const visits = scratchFile('visits.csv', 'day,note\n03/04/2024,\n');
    await lab.drop([visits, fixture('readings.parquet'), scratchFile('cut.parquet', 'PAR1')]);
    expect(await violations(page)).toEqual([]);
    const dialogs: [() => Promise<void>, 'cell' | 'textbox'][] = [
      [() => lab.useTable('visits', 'Settings'), 'cell'],
      [() => lab.useTable('readings', 'Inspect'), 'cell'],
      [() => lab.button('Paste data').click(), 'textbox'],
    ];
    for (const [open, role] of dialogs) {
      await open();
      await lab.dialog.getByRole(role).first().waitFor();
      expect(await violations(page)).toEqual([]);
      await page.keyboard.press('Escape');
    }
  });
}
