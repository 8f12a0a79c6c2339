// Lessons: the built-in ones, one that an instructor drops, and the tour.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, JOIN, type Playground, scratchFile, test } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

const [LESSON, DATA] = ['lesson-1.md', 'owners.csv'].map((name) =>
  path.join(import.meta.dirname, 'fixtures', name),
);

async function turnPage(lab: Playground, to: number): Promise<void> {
  await lab.button('Next page').click();
  await expect(lab.page.getByTestId('lesson-page')).toContainText(`Page ${to} of`);
}

test('a dropped lesson predicts, reveals, breaks a rule and marks its exercises', async ({ lab, page }) => {
  await lab.drop([LESSON, DATA]);
  const lesson = page.getByTestId('lesson');
  await expect(lab.cells).toHaveText(['Lena']);
  await expect(lab.refusal('Turn outer join into inner')).toBeVisible();
  await expect(lesson).not.toContainText('It loses');
  await lab.button('The same row').click();
  await expect(lesson).toContainText('Not quite. Only a padded row');
  await lab.button('Force “Turn outer join into inner”').click();
  await expect(page.getByRole('row', { name: /lost/ })).toContainText('Lena');

  await turnPage(lab, 2);
  await expect(lab.cells).toHaveText(['2']);
  await expect(lab.card).toContainText('Remove a projection');

  await turnPage(lab, 3);
  const [script, value] = [0, 1].map((at) => page.getByTestId('exercise').nth(at));
  await expect(lab.editor).toHaveText('SELECT name FROM owners o');
  for (let attempt = 0; attempt < 2; attempt++) {
    await lab.run(`CREATE TABLE scratch AS SELECT ${attempt} AS n; SELECT * FROM scratch`);
    await expect(lab.cells, 'each attempt begins afresh').toHaveText([String(attempt)]);
  }
  const answer = async (sql: string) => {
    await lab.write(sql);
    await script.getByRole('button', { name: 'Check my answer' }).click();
  };
  await answer('SELECT name FROM owners WHERE id NOT IN (SELECT owner FROM pet)');
  await expect(script).toContainText('Not yet: it misses 1 row: (Lena)');
  await answer("SELECT name FROM owners WHERE name = 'Lena'");
  await expect(script).toContainText('right on this data, but not on all');
  await answer('SELECT name FROM owners o WHERE (SELECT count(*) FROM pet WHERE owner = o.id) = 0');
  await expect(script).toContainText('Solved. That is an anti join.');
  await value.getByRole('textbox').fill('2');
  await page.keyboard.press('Enter');
  await expect(value).toContainText('It is not “2”');
  await value.getByRole('textbox').fill('1');
  await page.keyboard.press('Enter');
  await lab.button('For authors: check this file').click();
  await expect(page.getByTestId('lesson-audit')).toHaveText('Every query runs, and its 7 citations hold.');

  await page.reload();
  await expect(page.getByTestId('solved')).toHaveCount(2);
  await lab.button('Lessons').click();
  await expect(page.getByTestId('lesson-entry').first()).toContainText(/Pets and their owners.*Done/);
});

test("a lesson's markup stays text", async ({ lab, page }) => {
  await lab.drop([LESSON, DATA]);
  const lesson = page.getByTestId('lesson');
  await expect(lesson).toContainText(`<img src="x" onerror="document.title = 'run'"> A trap A picture`);
  await expect(lesson.locator('img, a, script')).toHaveCount(0);
});

test("a lesson leaves the user's workspace alone, and Back turns its pages", async ({ lab, page }) => {
  await lab.run(`CREATE TABLE pet AS SELECT 'mine' AS name; SELECT * FROM pet`);
  await lab.drop([LESSON, DATA]);
  await turnPage(lab, 2);
  await expect(lab.cells).toHaveText(['2']);
  await page.goBack();
  await expect(lab.cells).toHaveText(['Lena']);
  await expect(lab.node('Scan pet')).toBeVisible();
  await lab.button('Close the lesson').click();
  await expect(lab.cells).toHaveText(['mine']);
  await expect(lab.table('owners')).toHaveCount(0);
});

test('a faulty lesson is refused with its line, and a wrong figure is found', async ({ lab, page }) => {
  const text = readFileSync(LESSON, 'utf8');
  await lab.drop([LESSON]);
  await expect(lab.error).toContainText('lesson-1.md needs owners.csv');
  await lab.drop([scratchFile('typo.md', text.replace('select: Filter', 'selct: Filter')), DATA]);
  await expect(lab.error).toContainText('typo.md, line 17: a line of a query is indented, or begins with');
  await lab.drop([scratchFile('broken.md', text.replace('INTO pet', 'INTO pets')), DATA]);
  await expect(lab.error).toContainText('in its set-up, at line 8, there is no table pets');
  await expect(lab.table('emp')).toBeVisible();

  await lab.drop([scratchFile('wrong.md', text.replace('{{3: rows of', '{{4: rows of')), DATA]);
  await turnPage(lab, 2);
  await turnPage(lab, 3);
  await lab.button('For authors: check this file').click();
  await expect(page.getByTestId('lesson-audit')).toHaveText('line 23: the text says 4, but it is 3');
});

test('a lesson that version 1 kept in the browser opens', async ({ lab, page }) => {
  const files = { text: readFileSync(LESSON, 'utf8'), owners: readFileSync(DATA, 'utf8') };
  await page.evaluate(async ({ text, owners }) => {
    const opening = indexedDB.open(`planlab:${location.pathname} lessons`, 1);
    opening.onupgradeneeded = () => {
      const kept = {
        format: 1,
        text: new Blob([text]),
        data: [{ name: 'owners.csv', bytes: new Blob([owners]) }],
      };
      opening.result.createObjectStore('lessons').put(kept, 'pets');
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
  }, files);
  await lab.button('Lessons').click();
  await page.getByTestId('lesson-entry').filter({ hasText: 'Pets' }).click();
  await expect(lab.cells).toHaveText(['Lena']);
});

test('all twenty-two lessons go through in the page, with every live part pressed', async ({ lab, page }) => {
  test.slow();
  const lesson = page.getByTestId('lesson');
  await lab.button('Lessons').click();
  await expect(page.getByTestId('lesson-entry')).toHaveCount(22);
  await page.getByTestId('lesson-entry').first().click();
  for (let number = 1; number <= 22; number++) {
    await expect(page).toHaveURL(new RegExp(`lesson=0?${number}-.*page=1$`));
    await expect(page.getByTestId('lesson-page')).toContainText('Page 1 of');
    for (let next = 2; ; next++) {
      for (let at = 0; at < (await page.getByTestId('predict').count()); at++) {
        const prediction = page.getByTestId('predict').nth(at);
        await prediction.getByTestId('choice').first().click();
        await expect(prediction.getByRole('status')).toContainText(/^(Right|Not quite)/);
      }
      for (const force of await lesson.getByRole('button', { name: /^(Force|Run both)/ }).all()) {
        await force.click();
        await expect(page.getByTestId('breach')).toBeVisible();
      }
      await lab.idle();
      await expect(lab.error).toHaveCount(0);
      if (await lab.button('Next lesson').isVisible()) break;
      await turnPage(lab, next);
    }
    await lab.button('Next lesson').click();
  }
  await expect(lab.dialog).toContainText('Lessons');
});

test('a first visit offers the tour, once', async ({ lab, page }) => {
  await lab.button('Take a short tour').click();
  const tour = page.getByRole('dialog', { name: 'Tour' });
  for (let stop = 1; stop < 6; stop++) {
    await expect(tour).toContainText(`${stop} of 6`);
    await expect(tour).toBeInViewport({ ratio: 1 });
    await lab.button('Next').click();
  }
  await lab.button('See the lessons').click();
  await expect(page.getByTestId('lesson-entry').first()).toBeVisible();
  await lab.open();
  await lab.run(JOIN);
  await expect(page.getByTestId('tour-offer')).toHaveCount(0);
});
