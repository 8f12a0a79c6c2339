// A store that is full, missing, damaged or newer, and files that cannot be kept.
import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { expect, JOIN, scratchFile, test, tpch } from './playground.ts';
import { answer, choose, reload, saved, setQuota, storage, visit } from './storage.ts';

const ROOM = 300_000;

/** About a megabyte that does not compress. */
function bulkyCsv(first: number): string {
  const rows = Array.from(
    { length: 1000 },
    (_, row) => `${first + row},x${randomBytes(500).toString('hex')}`,
  );
  return ['id,noise', ...rows].join('\n');
}

/** A Parquet file with a gap before its footer, which takes no room on the disk. */
function hugeParquet(): string {
  const bytes = readFileSync(tpch('nation.parquet'));
  const footer = bytes.subarray(-8 - bytes.readUInt32LE(bytes.length - 8));
  const file = scratchFile('huge.parquet', bytes);
  const handle = openSync(file, 'r+');
  writeSync(handle, footer, 0, footer.length, 600 << 20);
  closeSync(handle);
  return file;
}

test('without storage there is a message, and work goes on in memory', async ({ page }) => {
  await page.addInitScript(
    `IDBFactory.prototype.open = () => { throw new DOMException('Denied', 'SecurityError') }`,
  );
  const lab = await visit(page);
  await expect(lab.notice).toContainText('storage is not available');
  await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
  await answer(lab, 'SELECT mm FROM rain', ['5']);
  await saved(lab, 'Not saved');
  await choose(lab, 'Start another');
  await expect(page.getByRole('alertdialog')).toContainText('would be lost');
  await lab.button('Cancel').click();
  await expect(lab.table('rain')).toBeVisible();
});

test('a full store keeps what it had, and takes the rest when there is room', async ({ lab, page }) => {
  await setQuota(page, ROOM);
  await lab.run('CREATE TABLE small AS SELECT 1 AS n');
  await saved(lab);
  await lab.run('CREATE TABLE big AS SELECT random() AS r FROM shop_items, emp, dept');
  await saved(lab, 'Not saved');
  await expect(lab.notice).toContainText('storage is full');
  await answer(lab, 'SELECT count(*) > 0 FROM big', ['true']);
  expect(JSON.stringify((await storage(page)).heads)).toContain('"tables":"small"');

  await setQuota(page);
  await lab.run(JOIN);
  await reload(lab);
  await answer(lab, 'SELECT count(*) > 0 FROM big, small', ['true']);
});

test('a file that is too large to keep comes back with its changes when it is dropped again', async ({
  lab,
  page,
}) => {
  const file = hugeParquet();
  await lab.drop([file]);
  await expect(lab.notice).toContainText('huge.parquet works, but is not kept. It is larger than 512 MB');
  await lab.run(`ALTER TABLE huge RENAME TO lands; ALTER TABLE lands ADD PRIMARY KEY (n_nationkey);
    CREATE TABLE visits (land BIGINT REFERENCES lands)`);
  await reload(lab, 'Partly saved');
  await lab.run(JOIN);
  await reload(lab);
  await expect(page.getByTestId('waiting-table')).toContainText('Drop huge.parquet again');

  await lab.drop([file]);
  await expect(page.getByTestId('waiting-table')).toBeHidden();
  await answer(lab, 'SELECT count(*) FROM lands', ['25']);
  await lab.run('INSERT INTO visits VALUES (99)');
  await expect(lab.error).toContainText('FOREIGN KEY');
});

test('a file that did not fit is known by its bytes, and another of its name replaces it', async ({
  lab,
  page,
}) => {
  const waiting = page.getByTestId('waiting-table');
  const csv = bulkyCsv(1000);
  await setQuota(page, ROOM);
  await lab.drop([scratchFile('bulk.csv', csv)]);
  await expect(lab.notice).toContainText("is not kept. The browser's storage is full");
  await lab.run('ALTER TABLE bulk ADD PRIMARY KEY (id)');
  await reload(lab, 'Partly saved');
  await lab.drop([scratchFile('bulk.csv', csv)], lab.results);
  await lab.run("INSERT INTO bulk VALUES (1000, 'again')");
  await expect(lab.error).toContainText('id = 1000 is a duplicate');

  await reload(lab, 'Partly saved');
  await lab.drop([scratchFile('bulk.csv', bulkyCsv(2000))], lab.results);
  await expect(lab.notice.filter({ hasText: 'bulk starts anew' })).toBeVisible();
  await expect(waiting).toBeHidden();
  await answer(lab, 'SELECT min(id) FROM bulk', ['2000']);

  await reload(lab, 'Partly saved');
  await waiting.getByRole('button', { name: 'Remove' }).click();
  await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
  await expect(waiting).toBeHidden();
});

const FAULTS = {
  'a newer version': ({ heads: [[id, head]] }) => ({ heads: [[id, { ...head, format: 2 }]] }),
  'is damaged': ({ heads: [[id]] }) => ({ heads: [[id, 'scribble']] }),
  'A part of the stored workspace is damaged': ({ heads: [[id]] }) => ({
    sections: [[[id, 'tables'], '{"tab']],
  }),
};

for (const [message, spoil] of Object.entries(FAULTS)) {
  test(`what cannot be read is left as it is: ${message}`, async ({ lab, page }) => {
    await lab.drop([scratchFile('rain.csv', 'mm\n5\n')]);
    await saved(lab);
    const before = await storage(page, spoil(await storage(page)));
    await reload(lab);
    await expect(lab.notice).toContainText(message);
    await lab.run('CREATE TABLE fresh AS SELECT 1 AS n');
    await reload(lab);
    await expect(lab.table('fresh')).toBeVisible();
    const after = await storage(page);
    for (const name in before) expect(after[name]).toEqual(expect.arrayContaining(before[name]));
  });
}
