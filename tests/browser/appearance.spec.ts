// Themes, accessibility, and large plans on a small screen.
import { expect, JOIN, test, tpchQuery, tpchTables, violations } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

/** Measures the plan as it is drawn on the screen. */
function faultsOfPlan(plan: Element): string[] {
  const pane = plan.getBoundingClientRect();
  const nodes = [...plan.querySelectorAll<SVGGElement>('[data-testid=plan-node]')];
  const boxOf = (node: Element) => node.querySelector('.box')!.getBoundingClientRect();
  const meet = (a: DOMRect, b: DOMRect) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const faults = nodes.flatMap((node, index) => {
    const box = boxOf(node);
    const checks = {
      'is too small': parseFloat(getComputedStyle(node).fontSize) * node.getScreenCTM()!.a < 10.4,
      overflows: [...node.querySelectorAll('text')].some(
        (text) => text.getBoundingClientRect().right > box.right + 1,
      ),
      overlaps: nodes.slice(0, index).some((other) => meet(box, boxOf(other))),
    };
    return Object.entries(checks).flatMap(([fault, found]) =>
      found ? [`${node.textContent} ${fault}`] : [],
    );
  });
  const changed = nodes.filter((node) => node.matches('.moved, .new, .edited'));
  if (changed.length > 0 && !changed.some((node) => meet(boxOf(node), pane)))
    faults.push('the change is out of sight');
  return faults;
}

test('the theme follows the system until one is chosen, which is remembered', async ({ lab, page }) => {
  const root = page.locator('html');
  await expect(root).toHaveCSS('color-scheme', 'light');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(root).toHaveCSS('color-scheme', 'dark');
  await lab.button('Switch theme').click();
  await lab.open();
  await expect(root).toHaveCSS('color-scheme', 'light');
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing in the ${colorScheme} theme`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    expect(await violations(page)).toEqual([]);

    await lab.run(JOIN);
    await lab.button('Last step').click();
    await lab.nodes.last().click();
    await lab.table('emp').getByRole('button', { name: 'emp' }).click();
    await lab.cells.first().click();
    await page.getByRole('tab', { name: 'Text diff' }).click();
    await lab.run('SELECT nmae FROM emp');
    expect(await violations(page)).toEqual([]);

    await lab.button('Rules').click();
    await page.getByTestId('rule').first().getByRole('switch').click();
    await expect(page.getByTestId('rule-picture')).toBeVisible();
    await lab.idle();
    expect(await violations(page)).toEqual([]);

    await lab.button('Close the rules').click();
    await page.getByRole('tab', { name: 'Before / after' }).click();
    await lab.button('Examples').click();
    expect(await violations(page)).toEqual([]);
  });
}

for (const query of ['08', '21']) {
  test(`every step of TPC-H Q${Number(query)} is readable at 1366x768`, async ({ lab, page }) => {
    await lab.drop(tpchTables());
    await lab.run(tpchQuery(query));
    await expect(lab.error).toBeHidden();
    const count = await lab.steps.count();
    expect(count).toBeGreaterThan(15);
    for (let index = 0; index < count; index++) {
      await expect(lab.position).toContainText(`Step ${index} of`);
      await expect.poll(() => lab.plan.evaluate(faultsOfPlan), `step ${index}`).toEqual([]);
      await page.keyboard.press('ArrowRight');
    }
    for (const node of await lab.nodes.all())
      await expect(node.locator('.box')).toBeInViewport({ ratio: 0.99 });
  });
}

test('a condition that is cut short in the plan is whole in the details', async ({ lab, page }) => {
  await lab.drop(tpchTables());
  await lab.run(tpchQuery('08'));
  const filter = lab.nodes.filter({ hasText: 'Filter' });
  await expect(filter).toContainText('…');
  await filter.click();
  await expect(page.getByRole('region', { name: 'Operator details' })).toContainText(
    'ECONOMY ANODIZED STEEL',
  );
});
