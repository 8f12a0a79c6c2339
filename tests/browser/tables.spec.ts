// Files as tables: adding, previewing, renaming, removing and completing them.
import { expect, scratchFile, test, tpch } from './playground.ts';

test('dropped Parquet files become tables that can be queried', async ({ lab }) => {
  await lab.drop([tpch('nation.parquet'), tpch('region.parquet')]);
  await expect(lab.page.getByTestId('table').first()).toHaveText('nation 25');
  await lab.table('region').getByRole('button', { name: 'region' }).click();
  await expect(lab.table('region')).toContainText(/r_regionkey.*BIGINT/);
  await lab.run("SELECT r_name FROM nation, region WHERE n_regionkey = r_regionkey AND n_name = 'PERU'");
  await expect(lab.cells).toHaveText(['AMERICA']);
});

test('a file dropped on the editor becomes a table, and leaves the SQL alone', async ({ lab }) => {
  await lab.write('SELECT * FROM pets');
  await lab.drop([scratchFile('pets.csv', 'name,legs\nRex,4\n')], lab.editor);
  await lab.page.getByTestId('run').click();
  await expect(lab.cells).toHaveText(['Rex', '4']);
  await expect(lab.editor).toHaveText('SELECT * FROM pets');
});

test('a picked file can be previewed, renamed and removed', async ({ lab, page }) => {
  await page.getByTestId('file-input').setInputFiles(tpch('nation.parquet'));
  await lab.table('nation').getByRole('button', { name: 'Preview' }).click();
  await expect(page.getByRole('dialog')).toContainText('ALGERIA');
  await page.keyboard.press('Escape');

  await lab.table('nation').getByRole('button', { name: 'nation' }).click();
  const rename = async (name: string) => {
    await lab.button('Rename').click();
    await page.getByLabel('New name').fill(name);
    await page.keyboard.press('Enter');
  };
  await rename('emp');
  await expect(lab.error).toContainText('emp');
  await rename('country');
  await expect(lab.table('country')).toBeVisible();
  await lab.run('SELECT count(*) FROM country');
  await expect(lab.cells).toHaveText(['25']);

  await lab.table('country').getByRole('button', { name: 'country' }).click();
  await lab.button('Remove').click();
  await expect(lab.table('country')).toHaveCount(0);
  await lab.run('SELECT count(*) FROM country');
  await expect(lab.error).toContainText('country');
});

test('keywords, tables and columns are completed, also through an alias', async ({ lab, page }) => {
  await lab.drop([tpch('nation.parquet')]);
  const cases = [
    ['SELECT 1 FROM ', 'nati', 'nation'],
    ['SELECT 1 FROM nation n WHERE ', 'n.n_reg', 'n_regionkey'],
    ['SELECT 1 FROM nation WHERE ', 'n_comm', 'n_comment'],
    ['SELECT 1 FROM nation ', 'whe', 'WHERE'],
  ];
  for (const [start, typed, offered] of cases) {
    await lab.write(start);
    await page.keyboard.type(typed);
    await page.getByRole('option', { name: offered }).first().click();
    await expect(lab.editor).toContainText(offered);
  }
});

test('no completion opens once the editor has been left', async ({ lab, page }) => {
  await lab.write('');
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.insertText('SELECT min');
  await lab.button('Examples').focus();
  await page.clock.runFor(1000);
  await expect(page.getByRole('option')).toHaveCount(0);
});

test('markup in file names, columns, cells and SQL stays text', async ({ lab, page }) => {
  const markup = '<img src=x onerror=alert(1)>';
  await lab.drop([scratchFile(`${markup}.csv`, `id,${markup}\n1,<b>bold</b>\n`)]);
  const table = page.getByTestId('table').filter({ hasText: 'onerror' });
  await table.getByRole('button').first().click();
  await expect(table).toContainText(`${markup}.csv`);
  const name = await table.locator('.name').first().innerText();
  await lab.run(`SELECT "${markup}" FROM "${name}" WHERE "${markup}" <> '</text><b>'`);
  await expect(lab.cells).toHaveText(['<b>bold</b>']);
  await expect(lab.plan).toContainText('</text><b>');
  await lab.button('Last step').click();
  for (const view of ['Text diff', 'SQL', 'Plan']) {
    await page.getByRole('tab', { name: view, exact: true }).click();
    await expect(page.getByRole('tabpanel')).toContainText('<img');
    await expect(page.locator('img[src=x], b')).toHaveCount(0);
  }
});

test('tables and views made by SQL are listed with their keys, and each statement says what it did', async ({
  lab,
}) => {
  await lab.run('CREATE TABLE desk (id INTEGER PRIMARY KEY, emp_id BIGINT REFERENCES emp)');
  await expect(lab.results).toContainText('Table desk created.');
  await lab.run('INSERT INTO desk VALUES (1, 1), (2, 3), (3, NULL)');
  await expect(lab.results).toContainText('3 rows inserted into desk.');
  await lab.run('INSERT INTO desk VALUES (4, 1), (5, 99)');
  await expect(lab.error).toContainText('no row with id = 99');
  await lab.run('CREATE VIEW free_desks AS SELECT id FROM desk WHERE emp_id IS NULL');

  await lab.table('desk').getByRole('button', { name: 'desk 3' }).click();
  await expect(lab.table('desk')).toContainText('PRIMARY KEY (id)');
  await expect(lab.table('desk')).toContainText('FOREIGN KEY (emp_id) REFERENCES emp (id)');
  await expect(lab.table('free_desks')).toContainText('view');
  await lab.run('SELECT * FROM free_desks');
  await expect(lab.cells).toHaveText(['3']);
});

test('a canceled INSERT leaves its table as it was', async ({ lab }) => {
  await lab.run('CREATE TABLE pairs (n BIGINT)');
  await lab.start(
    'INSERT INTO pairs SELECT count(*) FROM shop_items a, shop_items b WHERE a.order_id + a.line + b.order_id + b.line < 0',
  );
  await lab.button('Cancel').click();
  await lab.idle();
  await lab.run('SELECT count(*) FROM pairs');
  await expect(lab.cells).toHaveText(['0']);
});
