// The Statistics dialog: seeing, editing and making up figures, and keeping them.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Locator } from '@playwright/test';
import { expect, type Playground, scratchFile, test, violations } from './playground.ts';
import { answer, choose, ready, reload } from './storage.ts';

/** Users have data like this. It is never made anew. */
const EXPORTED = path.join(import.meta.dirname, 'fixtures/statistics-1.planlab');
const OWN_FIGURES = "SELECT value FROM sys.statistics WHERE origin = 'set by the user' ORDER BY statistic";

function field(lab: Playground, label: string): Locator {
  return lab.dialog.getByRole('textbox', { name: label, exact: true });
}

function origin(lab: Playground, label: string): Locator {
  return lab.dialog.locator('.statistic').filter({ hasText: label }).first().locator('.origin');
}

async function type(lab: Playground, label: string, value: string): Promise<void> {
  await field(lab, label).fill(value);
  await field(lab, label).press('Enter');
}

async function dropNumbers(lab: Playground): Promise<void> {
  const lines = Array.from({ length: 10_000 }, (_, row) => `${row},${row % 4 ? 'usual' : 'odd'}`);
  await lab.drop([scratchFile('numbers.csv', `n,kind\n${lines.join('\n')}\n`)]);
}

test('figures are shown with their origin, and Analyze reads all rows', async ({ lab, page }) => {
  await dropNumbers(lab);
  await lab.useTable('numbers', 'Statistics');
  await expect(field(lab, 'Maximum')).toHaveValue('9999');
  await expect(origin(lab, 'Histogram')).toHaveText('sample of 8192 rows');
  await expect(lab.dialog.getByRole('img').locator('span')).toHaveCount(100);
  await lab.button('Analyze').click();
  await expect(origin(lab, 'Histogram')).toHaveText('from all rows');

  await lab.dialog.getByRole('listbox').selectOption('kind');
  await expect(lab.dialog.getByRole('listitem')).toHaveText(['usual75.0%', 'odd25.0%']);
  expect(await violations(page)).toEqual([]);
  await reload(lab);
  await lab.useTable('numbers', 'Statistics');
  await expect(origin(lab, 'Histogram')).toHaveText('from all rows');
});

test('an edit plans the query again, marks the table, and changes no answer', async ({ lab }) => {
  await answer(lab, 'SELECT count(*) FROM emp', ['4']);
  await lab.useTable('emp', 'Statistics');
  await expect(field(lab, 'Rows')).toHaveValue('4');
  await type(lab, 'Rows', '777');
  await expect(lab.plan).toContainText('777');
  await expect(lab.table('emp')).toContainText('what-if');
  await expect(origin(lab, 'Distinct values')).toHaveText('adjusted to an edit');
  await expect(field(lab, 'Rows')).toBeFocused();

  await type(lab, 'Histogram', '1, 5, 3');
  await expect(lab.dialog.getByRole('alert')).toContainText('3 follows 5');
  await type(lab, 'Histogram', '1, 5, 30');
  await expect(field(lab, 'Maximum')).toHaveValue('30');
  await lab.button('Close').click();
  await expect(lab.cells).toHaveText(['4']);

  await reload(lab);
  await expect(lab.plan).toContainText('777');
  await lab.useTable('emp', 'Statistics');
  await lab.button('Reset').first().click();
  await expect(field(lab, 'Rows')).toHaveValue('4');
  await lab.button('Reset all').click();
  await expect(lab.table('emp')).not.toContainText('what-if');
  await expect(lab.plan).not.toContainText('777');
});

test('a table is made of statistics alone, and is exported with them', async ({ lab, page }) => {
  await lab.button('Make up a table').click();
  await field(lab, 'Distinct values 1').fill('many');
  await lab.button('Create table').click();
  await expect(lab.dialog.getByRole('alert')).toContainText("but found 'many'");
  await field(lab, 'Distinct values 1').fill('25');
  await lab.button('Add a column').click();
  await field(lab, 'Column 3').fill('first name');
  await field(lab, 'Type 3').fill('TEXT');
  await field(lab, 'Minimum 3').fill("O'Neil");
  expect(await violations(page)).toEqual([]);
  await lab.button('Create table').click();
  await expect(lab.dialog).toBeHidden();
  await lab.useTable('r', 'Statistics');
  await expect(field(lab, 'Distinct values')).toHaveValue('25');
  await lab.button('Close').click();

  const [download] = await Promise.all([page.waitForEvent('download'), choose(lab, 'Export to a file')]);
  const file = scratchFile(download.suggestedFilename(), readFileSync(await download.path()));
  await lab.run('DROP TABLE r');
  await lab.drop([file]);
  await expect(lab.table('r')).toContainText('what-if');
  await answer(await ready(lab), OWN_FIGURES, ['25', "O'Neil", '1000']);
});

test('a workspace that was exported with statistics opens with them', async ({ lab }) => {
  await lab.drop([EXPORTED]);
  await expect(lab.table('exam')).toContainText('what-if');
  await answer(lab, OWN_FIGURES, ["'it''s' = 30%", '1 TO 10 = 20%, 11 TO 20 = 80%', '500']);
  const origin = "SELECT origin FROM sys.statistics WHERE table_name = 'squares' AND statistic = 'histogram'";
  await answer(lab, origin, ['all rows']);
});
