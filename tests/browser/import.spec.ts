// Bringing data in: each format, folders, pasted text, and what the page says of them.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, fixture, type Playground, scratchFile, test } from './playground.ts';

const PETS = ['Rex', '4', 'Tweety', '2'];
const PET_OBJECTS = [
  { name: 'Rex', legs: 4 },
  { name: 'Tweety', legs: 2 },
];
const PET_FILES: Record<string, string | Buffer> = {
  'pets.csv': 'name;legs\r\nRex;4\r\nTweety;2\r\n',
  'pets.tsv.gz': gzipSync('name\tlegs\nRex\t4\nTweety\t2\n'),
  'pets.json': JSON.stringify(PET_OBJECTS),
  'pets.jsonl': PET_OBJECTS.map((pet) => JSON.stringify(pet)).join('\n'),
  'pets.parquet': readFileSync(fixture('pets.parquet')),
  'pets.arrow': readFileSync(fixture('pets.arrow')),
  'pets.xlsx': readFileSync(fixture('pets.xlsx')),
};

/** A folder with more parts in one partition than a browser lists at once. */
function partitionedFolder(): string {
  const part = PET_FILES['pets.parquet'];
  for (let index = 0; index < 120; index++) scratchFile(`zoo/year=2023/part-${index}.parquet`, part);
  scratchFile('zoo/year=2024/part-0.parquet', part);
  return path.dirname(scratchFile('zoo/_SUCCESS', ''));
}

async function paste(lab: Playground, text: string): Promise<void> {
  await lab.page.context().grantPermissions(['clipboard-write']);
  await lab.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await lab.page.keyboard.press('ControlOrMeta+V');
}

for (const [name, contents] of Object.entries(PET_FILES)) {
  test(`${name} becomes a table with no questions, and one click queries it`, async ({ lab }) => {
    await lab.drop([scratchFile(name, contents)]);
    await expect(lab.arrival.first()).toContainText('pets added: 2 rows, 2 columns');
    await expect(lab.dialog.or(lab.doubt)).toHaveCount(0);
    await lab.arrival.first().getByRole('button', { name: 'Query' }).click();
    await expect(lab.cells).toHaveText(PETS);
  });
}

test('a table that is named like a keyword can be queried with one click', async ({ lab }) => {
  await lab.drop([scratchFile('order.csv', PET_FILES['pets.csv'])]);
  await lab.button('Query').click();
  await expect(lab.cells).toHaveText(PETS);
});

test('a dropped folder is one table, with a column for its partitions', async ({ lab }) => {
  await lab.drop([partitionedFolder()]);
  await expect(lab.arrival).toContainText('121 files');
  await lab.run('SELECT year, count(*) FROM zoo GROUP BY year ORDER BY year');
  await expect(lab.cells).toHaveText(['2023', '240', '2024', '2']);
});

test('a folder can be chosen, and one without data says so', async ({ lab, page }) => {
  const choose = async (folder: string) => {
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      lab.button('Add a folder').click(),
    ]);
    await chooser.setFiles(folder);
  };
  await choose(partitionedFolder());
  await expect(lab.table('zoo')).toHaveText('zoo 242');
  await choose(path.dirname(scratchFile('photos/cat.jpg', 'not data')));
  await expect(lab.error).toContainText('The folder holds no');
});

test('each paste makes a table of its own, but not one into the editor', async ({ lab }) => {
  await lab.write('');
  await paste(lab, 'SELECT 1\nFROM emp');
  await expect(lab.editor).toContainText('FROM emp');
  await lab.page.keyboard.press('Escape');
  await paste(lab, 'name\tlegs\nRex\t4\n');
  await paste(lab, '[{"name": "Tweety", "legs": 2}]');
  await expect(lab.table('pasted_2')).toBeVisible();
  await lab.run('SELECT * FROM pasted UNION ALL SELECT * FROM pasted_2 ORDER BY name');
  await expect(lab.cells).toHaveText(PETS);
  await expect(lab.table('pasted_3')).toHaveCount(0);
});

test('pasted data can be named, but not like another table', async ({ lab }) => {
  await lab.button('Paste data').click();
  await expect(lab.dialog.getByLabel('Data')).toBeFocused();
  await paste(lab, 'name,legs\nRex,4\nTweety,2');
  await lab.dialog.getByLabel('Table name').fill('EMP');
  await expect(lab.dialog).toContainText('Another table has this name');
  await expect(lab.button('Add table')).toBeDisabled();
  await lab.dialog.getByLabel('Table name').fill('pets');
  await lab.button('Add table').click();
  await expect(lab.button('Paste data')).toBeFocused();
  await lab.button('Query').click();
  await expect(lab.cells).toHaveText(PETS);
});

test('an ambiguous date is asked about, and marks its table until it is settled', async ({ lab }) => {
  await lab.drop([scratchFile('visits.csv', 'day,n\n03/04/2024,1\n')]);
  await lab.run('SELECT day FROM visits');
  await lab.doubt.getByRole('button', { name: 'Dismiss' }).click();
  const mark = lab.table('visits').getByRole('button', { name: 'May be misread' });
  await mark.click();
  await expect(lab.cells).toHaveText(['03/04/2024']);
  await lab.doubt.getByRole('button', { name: 'Day first' }).click();
  await expect(lab.cells).toHaveText(['2024-04-03']);
  await expect(lab.doubt.or(mark)).toHaveCount(0);
});

test('a file that is dropped again leaves nothing of the old one on the page', async ({ lab }) => {
  await lab.drop([scratchFile('pets.csv', 'name,legs\nRex,4\n')]);
  await lab.run("INSERT INTO pets VALUES ('Nemo', 0)");
  await lab.run('SELECT name FROM pets WHERE legs >= 0 ORDER BY name');
  await lab.button('Run this step').click();
  await expect(lab.plan).toContainText('2 rows');
  await lab.table('pets').getByRole('button', { name: 'Preview' }).click();
  await expect(lab.dialog).toContainText('Rex');

  await lab.drop([scratchFile('new/pets.csv', 'name,legs\nAnt,6\nBee,6\nCat,4\n')]);
  await expect(lab.arrival).toContainText(/pets replaced: 3 rows.*changes that SQL made/s);
  await expect(lab.dialog).toHaveCount(0);
  await expect(lab.cells).toHaveText(['Ant', 'Bee', 'Cat']);
  await expect(lab.plan).not.toContainText('2 rows');

  await lab.drop([scratchFile('newer/pets.csv', 'animal,age\nOwl,3\n')]);
  await expect(lab.error).toContainText(/name|legs/);
  await expect(lab.cells.or(lab.nodes).or(lab.steps)).toHaveCount(0);
});

test('a long import shows its progress, and canceling it keeps the old table', async ({ lab, page }) => {
  await lab.drop([scratchFile('pets.csv', PET_FILES['pets.csv'])]);
  const long = scratchFile('long/pets.csv', `name,legs\n${'Rex,4\n'.repeat(20_000_000)}`);
  await page.getByTestId('file-input').setInputFiles([long, fixture('readings.parquet')]);
  await expect(page.getByTestId('reading')).toContainText('Reading pets.csv 120 MB, and 1 more');
  await lab.button('Cancel').click();
  await expect(lab.notice).toContainText('The import of pets.csv was canceled');
  await lab.run('SELECT * FROM pets');
  await expect(lab.cells).toHaveText(PETS);
  await expect(lab.table('readings')).toHaveCount(0);
});

test('a damaged or encrypted file is refused, and its old table stays', async ({ lab }) => {
  const whole = readFileSync(fixture('pets.parquet'));
  const encrypted = Buffer.concat([Buffer.from('PARE'), whole.subarray(4, -4), Buffer.from('PARE')]);
  await lab.drop([fixture('pets.parquet')]);
  await lab.drop([
    scratchFile('pets.parquet', whole.subarray(0, 400)),
    scratchFile('secret.parquet', encrypted),
    scratchFile('cut.xlsx', readFileSync(fixture('pets.xlsx')).subarray(0, 2000)),
  ]);
  await expect(lab.error).toContainText(['The table pets is as it was', 'encrypted', 'cut.xlsx']);
  await lab.run('SELECT * FROM pets');
  await expect(lab.cells).toHaveText(PETS);
});
