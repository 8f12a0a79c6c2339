// The classroom by keyboard, for a screen reader, on a tablet, and in both themes.
import path from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { expect, JOIN, test, UNMATCHED, violations } from './playground.ts';

const LESSON = ['lesson-1.md', 'owners.csv'].map((name) => path.join(import.meta.dirname, 'fixtures', name));

/** Presses Tab until the element has the focus, and then Enter. */
async function press(page: Page, target: Locator): Promise<void> {
  await expect(target).toBeAttached();
  for (let tabs = 0; !(await target.evaluate((own) => own === document.activeElement)); tabs++) {
    expect(tabs, 'Tab reaches it').toBeLessThan(120);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
}

test('the keyboard alone breaks a rule, plays a move and answers a lesson', async ({ lab, page }) => {
  await page.keyboard.press('e');
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText(UNMATCHED);
  await page.keyboard.press('Control+Enter');
  await expect(lab.cells).toHaveText(['Lab']);
  await press(page, lab.node('Filter'));
  await press(
    page,
    lab.refusal('Turn outer join into inner').getByRole('button', { name: 'Break the rule' }),
  );
  await expect(page.getByTestId('contrast')).toContainText('1 row lost');
  await page.keyboard.press('Escape');

  await page.keyboard.press('6');
  await press(page, page.getByTestId('play').getByRole('button', { name: /^Scan emp/ }));
  await press(page, page.getByTestId('offer').first());
  await expect(page.getByTestId('moves')).toContainText('1 move');
  await page.keyboard.press('ArrowLeft');
  await expect(page.getByTestId('moves')).toContainText('0 moves');

  await press(page, lab.button('Lessons'));
  await press(page, page.getByTestId('lesson-entry').first());
  await press(page, lab.button('Next page'));
  await expect(page.getByTestId('lesson-page')).toContainText('Page 2');
  await expect(page.getByTestId('lesson').getByRole('group').first()).toBeFocused();
});

test('a screen reader hears each step, and walks the plan as a tree', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.goTo(2);
  await expect(page.getByTestId('announcement')).toContainText('e.dept_id = d.id reads both sides');
  await page.keyboard.press('o');
  const focused = page.getByRole('treeitem').and(page.locator(':focus'));
  await expect(focused).toContainText('Output');
  for (const key of ['End', 'ArrowLeft']) await page.keyboard.press(key);
  await expect(focused).toHaveAccessibleName(/^edited: ?Join e\.dept_id = d\.id/);
  await expect(focused).toHaveAttribute('aria-level', '4');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Operator details')).toContainText('Join');
  await page.keyboard.press('PageDown');
  await expect(lab.position).toContainText('Step 3 of');
  await expect(focused).toHaveCount(1);
});

test('with reduced motion, nothing moves between two steps', async ({ lab, page }) => {
  await lab.run(JOIN);
  const placesSeen = async (step: number) => {
    await lab.goTo(step - 1);
    await page.waitForTimeout(800);
    await lab.node('Filter').evaluate((filter) => {
      const places = new Set<string | null>();
      Object.assign(window, { places });
      new MutationObserver(() => places.add(filter.getAttribute('transform'))).observe(filter, {
        attributes: true,
      });
    });
    await lab.goTo(step);
    await page.waitForTimeout(800);
    return page.evaluate(() => (window as unknown as { places: Set<string> }).places.size);
  };
  expect(await placesSeen(3)).toBeGreaterThan(1);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  expect(await placesSeen(3)).toBe(1);
});

for (const [width, height] of [
  [820, 1180],
  [1024, 768],
]) {
  test.describe(`on a tablet of ${width} by ${height}`, () => {
    test.use({ viewport: { width, height }, hasTouch: true, isMobile: true, reducedMotion: 'reduce' });

    test('fingers step, zoom and take a lesson, and nothing is off to the side', async ({ lab, page }) => {
      const fits = () => page.evaluate(() => document.documentElement.scrollWidth <= screen.width);
      await lab.run(JOIN);
      await lab.button('Next step').tap();
      await expect(lab.position).toContainText('Step 1 of');
      expect((await lab.button('Next step').boundingBox())!.height).toBeGreaterThanOrEqual(32);
      expect(await fits()).toBe(true);

      const size = async () => (await lab.node('Product').boundingBox())!.width;
      const [before, { x, y }] = [await size(), (await lab.plan.boundingBox())!];
      const devtools = await page.context().newCDPSession(page);
      const fingers = (apart: number) =>
        [0, apart].map((offset, id) => ({ id, x: x + 120 + offset, y: y + 150 }));
      await devtools.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: fingers(60) });
      await devtools.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: fingers(120) });
      // Fingers that lift at speed fling, and the next tap would only stop that.
      await page.waitForTimeout(300);
      await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
      await expect.poll(async () => Math.round((await size()) / before)).toBe(2);

      await page.getByTestId('file-input').setInputFiles(LESSON);
      await lab.button('The same row').tap();
      await lab.button('Force “Turn outer join into inner”').tap();
      await expect(page.getByRole('row', { name: /lost/ })).toBeInViewport();
      expect(await fits()).toBe(true);
    });
  });
}

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing in the classroom in the ${colorScheme} theme`, async ({ lab, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const check = async (view: Locator) => {
      await expect(view).toBeVisible();
      await lab.idle();
      expect(await violations(page), String(view)).toEqual([]);
    };
    await lab.button('Take a short tour').click();
    await check(page.getByRole('dialog', { name: 'Tour' }));
    await lab.button('End the tour').click();
    await lab.run('SELECT 1 FROM emp e, dept d, bonus b WHERE e.dept_id = d.id AND b.emp_id = e.id');
    await lab.openTab('Compare');
    await check(page.getByTestId('versus'));
    await lab.openTab('Play');
    await lab.button('Order the joins by hand').click();
    await lab.node('Filter').click();
    await check(page.getByTestId('offer').first());
    await lab.openTab('Rewrite');
    await lab.openTab('Outline');
    await check(page.getByRole('tree'));
    await lab.openTab('Plan');
    for (const [opener, content] of [
      ['Reorder', 'Simplify'],
      ['Share', 'No server'],
      ['Lessons', '16.'],
      ['Keys and help', 'Offline'],
    ]) {
      await lab.button(opener).click();
      await check(lab.dialog.getByText(content).first());
      await lab.button('Close').click();
    }

    await lab.drop(LESSON);
    await lab.button('The same row').click();
    await check(lab.refusal('Turn outer join into inner'));
    await lab.button('Force “Turn outer join into inner”').click();
    await lab.button('Find a smallest counter-example').click();
    await check(page.getByTestId('hunt'));
    await lab.button('Next page').click();
    await lab.button('Next page').click();
    await expect(lab.cells).toHaveText(['Omar', 'Lena']);
    await lab.button('Check my answer').first().click();
    await check(page.getByText('Not yet'));
    await page.getByTestId('run').click();
    await lab.button('Present').click();
    await check(page.getByTestId('caption'));
  });
}
