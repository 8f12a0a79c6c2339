// Asking why a rule did not fire, and breaking it.
import { readFileSync } from 'node:fs';
import { expect, test, UNMATCHED } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

test('an operator lists the rules that declined, each with its reason and its remedy', async ({ lab }) => {
  await lab.run(UNMATCHED);
  await lab.node('Left join').click();
  const refusal = lab.refusal('Turn outer join into inner');
  await expect(refusal).toContainText('at the Filter above');
  await expect(refusal).toContainText('e.id IS NULL is not known to reject');
  await expect(refusal).toContainText(/To make it hold: \w+/);
});

test('each condition of a filter has its own answers', async ({ lab, page }) => {
  await lab.run(`${UNMATCHED} AND d.quota < 2`);
  await lab.goTo(1);
  await lab.node('Filter').getByText('e.id IS NULL').click();
  await expect(lab.refusal('Push filter below outer join')).toContainText('pads e with NULLs');
  await page.getByLabel('Operator details').getByRole('button', { name: 'd.quota < 2' }).click();
  await expect(page.getByTestId('why-not')).toContainText('Could fire here');
  await expect(lab.refusal('Push filter below outer join')).toHaveCount(0);
});

test('a broken rule shows the lost row, is marked unsound, and reaches no query', async ({ lab, page }) => {
  await lab.run(UNMATCHED);
  await lab.node('Filter').click();
  await lab.refusal('Turn outer join into inner').getByRole('button', { name: 'Break the rule' }).click();
  const breach = page.getByTestId('breach');
  await expect(breach.getByRole('group', { name: /^Unsound/ })).not.toContainText('Left join');
  await expect(breach.getByRole('row', { name: /lost/ })).toContainText('Lab');
  await expect(page.getByTestId('breach-card')).toContainText('Unsound plan');
  await expect(lab.results).toBeHidden();
  for (const format of ['SVG', 'TikZ']) {
    expect(readFileSync(await lab.saveAs(format), 'utf8')).toMatch(/Unsound.plan/);
  }

  await page.keyboard.press('Escape');
  await expect(breach).toBeHidden();
  await lab.button('Run this step').click();
  await lab.idle();
  await expect(lab.cells).toHaveText(['Lab']);
  await expect(lab.node('Left join')).toBeVisible();
});

test('where the data hides the fault, small tables show it', async ({ lab, page }) => {
  await lab.run(`DELETE FROM dept WHERE name = 'Lab'; ${UNMATCHED}`);
  await lab.node('Filter').click();
  await lab.refusal('Turn outer join into inner').getByRole('button', { name: 'Break the rule' }).click();
  await expect(page.getByTestId('contrast')).toContainText('the same 0 rows');
  const hunt = page.getByTestId('hunt');
  await expect(hunt).toContainText('1 row lost, 0 gained');
  await expect(hunt.getByRole('table', { name: 'emp' })).toContainText('no rows');
});

test('a search that finds nothing says so, and claims no proof', async ({ lab, page }) => {
  // The rule cannot tell that this condition rejects NULLs.
  await lab.run(
    'SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE coalesce(e.id, d.id) <> d.id',
  );
  await lab.node('Filter').click();
  await lab.refusal('Turn outer join into inner').getByRole('button', { name: 'Break the rule' }).click();
  await expect(page.getByTestId('hunt')).toContainText(
    /No counter-example was found.*2,000 sets.*does not prove/,
  );
});

test('the Rules page breaks a rule on its counter-example', async ({ lab, page }) => {
  await lab.button('Rules').click();
  await page.getByTestId('rule').getByText('Push filter below limit', { exact: true }).click();
  await lab.button('Break the rule there').click();
  await expect(page.getByRole('row', { name: /gained/ })).toContainText('Cy');
});
