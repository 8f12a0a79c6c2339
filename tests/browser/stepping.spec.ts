// Walking through a trace: keys, views, animation, switches, and running a step.
import { expect, JOIN, test } from './playground.ts';

test('the page opens on a traced example with its rows', async ({ lab, page }) => {
  await expect(lab.editor).toContainText('SELECT');
  await expect(lab.position).toContainText('Step 0 of');
  expect(await lab.steps.count()).toBeGreaterThan(2);
  await expect(lab.nodes.first()).toBeVisible();
  await expect(lab.results).toContainText('Same rows as step 0 on this data');
  expect(await page.evaluate(() => performance.getEntriesByName('first-result').length)).toBe(1);
  await lab.button('See the first rewrite').click();
  await expect(lab.card).toContainText('Why it is legal here');
});

test('every example runs', async ({ lab, page }) => {
  await lab.button('Examples').click();
  const titles = await page.getByRole('menuitem').allTextContents();
  expect(titles.length).toBeGreaterThanOrEqual(12);
  for (const index of titles.keys()) {
    await page.getByRole('menuitem').nth(index).click();
    await lab.idle();
    await expect(lab.error, titles[index]).toBeHidden();
    await expect(lab.results, titles[index]).toContainText('from the final plan');
    await expect(page.getByTestId('example-note')).toContainText(titles[index]);
    await lab.button('Examples').click();
  }
});

test('keys and buttons step, but not while the SQL is edited', async ({ lab, page }) => {
  await lab.run(JOIN);
  const last = (await lab.steps.count()) - 1;
  const moves = { ArrowRight: 1, PageDown: 2, ArrowLeft: 1, End: last, PageUp: last - 1, Home: 0 };
  for (const [key, index] of Object.entries(moves)) {
    await page.keyboard.press(key);
    await expect(lab.steps.nth(index)).toHaveAttribute('aria-current', 'step');
  }
  await page.keyboard.press('e');
  await expect(lab.editor).toBeFocused();
  await page.keyboard.press('End');
  await lab.button('Next step').click();
  await expect(lab.position).toContainText(`Step 1 of ${last}`);
  await expect(lab.editor).toHaveText(JOIN);
  await lab.button('Last step').click();
  await expect(lab.card).toContainText('This is the final plan');
  await expect(lab.plan).not.toContainText('Product');
});

test('a condition travels to its new operator, unless motion is reduced', async ({ lab, page }) => {
  await lab.run(JOIN);
  const travelled = await page.evaluateHandle(() => {
    const texts = new Set<string>();
    const look = () =>
      document.querySelectorAll('.traveller').forEach((line) => texts.add(line.textContent.trim()));
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
    return texts;
  });
  const walk = async () => {
    for (let index = 0; index < (await lab.steps.count()); index++) await lab.goTo(index);
    return travelled.evaluate((texts) => [...texts]);
  };
  await page.emulateMedia({ reducedMotion: 'reduce' });
  expect(await walk()).toEqual([]);
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  expect(await walk()).toContain("d.name = 'Eng'");
});

test('a step can be seen before and after, as a text diff, and as SQL that runs', async ({
  lab,
  page,
  context,
}) => {
  await lab.run(JOIN);
  await lab.steps.filter({ hasText: /into join condition/ }).click();
  await page.getByRole('tab', { name: 'Before / after' }).click();
  await expect(page.getByRole('figure', { name: /^Before/ })).toContainText('Product');
  await expect(page.getByRole('figure', { name: /^After/ })).not.toContainText('Product');
  await page.getByRole('tab', { name: 'Text diff' }).click();
  await expect(page.getByTestId('text-diff').locator('.added')).toContainText(['Join']);
  await page.getByRole('tab', { name: 'SQL' }).click();
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await lab.button('Copy').click();
  await expect(lab.button('Copied')).toBeVisible();
  await lab.run(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
});

test('a rule that is switched off does not fire, and the rows stay the same', async ({ lab, page }) => {
  await lab.run(JOIN);
  const before = await lab.steps.allTextContents();
  const firing = lab.steps.filter({ hasText: /into join condition/ });
  await firing.click();
  await expect(lab.card.getByRole('heading', { level: 2 })).toHaveText(/into join condition/);
  await lab.card.getByRole('switch').click();
  await expect(firing).toHaveCount(0);
  await expect(page.getByRole('button', { name: 'Rules 1 off' })).toBeVisible();
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
  await lab.button('Reset').click();
  await expect(lab.steps).toHaveText(before);
});

test('running a step puts real counts on its edges, and compares its rows', async ({ lab }) => {
  await lab.run(JOIN);
  await lab.goTo(1);
  await expect(lab.plan).not.toContainText('12 rows');
  await lab.button('Run this step').click();
  await expect(lab.plan).toContainText('12 rows');
  await expect(lab.card).toContainText('Same rows as step 0 on this data');
  await expect(lab.results).toContainText('from step 1');
});

test('the runs of a correlated subquery are counted', async ({ lab }) => {
  await lab.run('SELECT name FROM dept d WHERE quota = (SELECT count(*) FROM emp e WHERE e.dept_id = d.id)');
  await lab.button('Run this step').click();
  await expect(lab.plan).toContainText('3 runs, 3 rows in all');
});

test('the plan and the SQL point at each other, also after an edit', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.goTo(1);
  await lab.editor.press('Control+Home');
  await page.keyboard.insertText('-- a note that shifts every range\n');
  await lab.nodes.filter({ hasText: 'Scan dept' }).getByText('Scan').hover();
  await expect(lab.editor.locator('.sql-pointed')).toHaveText('dept d');
  await lab.editor.getByText("'Eng'").hover();
  await expect(lab.plan.locator('.line[data-pointed]')).toHaveText("d.name = 'Eng'");
});

test('the plan pans and zooms, and a step keeps the zoom', async ({ lab, page }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await lab.run(JOIN);
  const root = lab.nodes.first();
  const left = () => root.evaluate((node: SVGGElement) => node.getScreenCTM()!.e);
  const zoom = () => root.evaluate((node: SVGGElement) => node.getScreenCTM()!.a);
  await root.hover();
  const { x, y } = (await root.boundingBox())!;
  const start = { left: await left(), zoom: await zoom() };
  await page.mouse.move(x + 20, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 100, y + 40, { steps: 3 });
  await page.mouse.up();
  await expect.poll(left).toBeCloseTo(start.left + 80, 0);
  await page.mouse.wheel(0, 200);
  await expect.poll(zoom).toBeLessThan(start.zoom * 0.9);
  const chosen = await zoom();
  await lab.goTo(1);
  expect(await zoom()).toBeCloseTo(chosen);
  await lab.button('Fit the plan').click();
  await expect.poll(zoom).toBeGreaterThan(chosen * 1.1);
});

test('panes resize and fold', async ({ lab, page }) => {
  const width = async () => (await lab.plan.boundingBox())!.width;
  const start = await width();
  expect(start).toBeGreaterThan(0.6 * page.viewportSize()!.width);
  await page.getByRole('separator', { name: 'Resize the steps' }).press('ArrowRight');
  expect(await width()).toBeCloseTo(start - 24, -1);
  await lab.button('Show or hide the explanation').click();
  await expect(lab.card).toBeHidden();
  await lab.button('Results').click();
  await expect(lab.cells).toHaveCount(0);
});
