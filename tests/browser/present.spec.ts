// Presenting, relational algebra, and folding large plans.
import { expect, JOIN, test, tpchQuery, tpchTables } from './playground.ts';

test.use({ reducedMotion: 'reduce', viewport: { width: 1280, height: 720 } });

/** The least height of the plan's text on the screen, and whether all of the plan and of its rule is in view. */
function legibility(): { pixels: number; isWhole: boolean } {
  const pane = document.querySelector('[data-testid=plan]')!.getBoundingClientRect();
  const nodes = [...document.querySelectorAll<SVGGElement>('[data-testid=plan-node]')];
  const isInside = ({ left, right, top, bottom }: DOMRect) =>
    left >= 0 && right <= innerWidth && top >= pane.top && bottom <= innerHeight;
  const caption = [...document.querySelectorAll('[data-testid=caption] > *')];
  return {
    pixels: Math.min(
      ...nodes.map((node) => parseFloat(getComputedStyle(node).fontSize) * node.getScreenCTM()!.a),
    ),
    isWhole:
      nodes.every((node) => isInside(node.querySelector('.box')!.getBoundingClientRect())) &&
      caption.every(
        (text) => text.scrollHeight <= text.clientHeight + 2 && text.scrollWidth <= text.clientWidth,
      ),
  };
}

test('one key shows a 10-node plan and its rule in large type, and a clicker steps', async ({
  lab,
  page,
}) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await lab.run(`SELECT d.name, sum(b.amt) AS total FROM emp e, dept d, bonus b
    WHERE e.dept_id = d.id AND b.emp_id = e.id AND e.sal > 30 GROUP BY d.name ORDER BY total LIMIT 2`);
  await expect(lab.nodes).toHaveCount(10);
  const steps = await lab.steps.count();
  await page.keyboard.press('p');
  for (const hidden of [lab.steps.first(), lab.card, lab.editor, lab.results])
    await expect(hidden).toBeHidden();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'light');
  for (let step = 0; step < steps; step++) {
    await expect(lab.position).toContainText(`Step ${step} of`);
    await expect
      .poll(() => page.evaluate(legibility).then(({ isWhole }) => isWhole), `step ${step}`)
      .toBe(true);
    expect((await page.evaluate(legibility)).pixels, `step ${step}`).toBeGreaterThanOrEqual(20);
    await page.keyboard.press(step % 2 ? 'PageDown' : 'Space');
  }
  await page.keyboard.press('PageUp');
  await expect(lab.position).toContainText(`Step ${steps - 2} of`);
  await expect(page.getByTestId('caption').getByRole('heading')).toHaveCSS('font-size', '30px');
  await page.keyboard.press('.');
  await expect(page.locator('.blank')).toBeVisible();
  await page.keyboard.press('.');
  await page.keyboard.press('s');
  await expect(lab.editor).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(lab.card).toBeVisible();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});

test('operators are shown in relational algebra, which is remembered and still read out in words', async ({
  lab,
  page,
}) => {
  await lab.run(JOIN);
  await lab.goTo(2);
  await page.keyboard.press('a');
  await expect(lab.nodes.locator('.name')).toHaveText(['Output', 'π', 'σ', '⋈', '', '']);
  await expect(lab.node('Join')).toContainText('e.dept_id = d.id');
  await page.reload();
  await expect(lab.node('Filter')).toContainText('σ');
  await lab.button('Algebra').click();
  await expect(lab.node('Filter')).toContainText('Filter');
});

test('a large plan folds what the step leaves alone, and has a minimap', async ({ lab, page }) => {
  await lab.drop(tpchTables());
  await lab.run(`${tpchQuery('08')
    .replace(/;\s*$/, '')
    .replace(/order by[^)]*$/i, '')} UNION ALL SELECT 1, 1
    FROM nation a, nation b, nation c, region d WHERE a.n_nationkey = b.n_nationkey AND b.n_nationkey = c.n_nationkey AND c.n_regionkey = d.r_regionkey`);
  const whole = await lab.nodes.count();
  expect(whole).toBeGreaterThan(25);
  await lab.goTo(1);
  const folds = lab.nodes.and(page.locator('[data-fold]'));
  await expect(folds.first()).toContainText(/\+\d+/);
  await expect(lab.plan.locator('.operator.edited')).toBeInViewport();
  const folded = await lab.nodes.count();
  expect(folded).toBeLessThan(whole / 2);
  await expect(page.getByTestId('minimap').locator('path').first()).toHaveAttribute(
    'd',
    new RegExp(`^(M[^M]+){${whole}}$`),
  );

  await folds.first().press('Enter');
  await expect.poll(() => lab.nodes.count()).toBeGreaterThan(folded);
  await page.getByTestId('minimap').click({ position: { x: 8, y: 86 } });
  await expect(lab.node('Scan part')).toBeInViewport();
  await lab.button('Fold').click();
  await expect(lab.nodes).toHaveCount(whole);
});
