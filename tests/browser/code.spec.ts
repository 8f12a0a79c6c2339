// The Code tab: pipelines and their code, Calc programs, the race, and stepping through iterators.
import type { Page } from '@playwright/test';
import { expect, type Playground, test, violations } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

const HASHED = 'SET planner.enable_nestedloopjoin = off; SET planner.enable_mergejoin = off;';
const TOTALS = `${HASHED} SELECT d.name, sum(e.sal) FROM emp e JOIN dept d ON e.dept_id = d.id GROUP BY d.name`;
const SALES = `SELECT p.category, sum(i.quantity * p.price) FROM shop_items i JOIN shop_products p ON p.id = i.product_id
  WHERE i.quantity > 1 GROUP BY 1`;
const VIEWS = ['Iterators', 'Calc', 'Listing', 'Wasm', 'Race'];

async function openCode(lab: Playground, sql: string, view = 'Listing'): Promise<void> {
  await lab.run(sql);
  await lab.openTab('Code');
  await lab.button(view).click();
}

const lines = (page: Page, state = '') => page.getByTestId('code-lines').locator(`.code-line${state}`);

test('operators and their lines light each other up, by pointer and by keyboard', async ({ lab, page }) => {
  await openCode(lab, SALES);
  await expect(page.getByTestId('pipeline')).toHaveCount(3);
  await expect(lab.node('HashJoin')).toContainText('ends 1 · in 2');
  await page.getByTestId('pipeline').nth(1).click();
  for (const view of ['Listing', 'Wasm']) {
    await lab.button(view).click();
    await lab.node('HashAgg').hover();
    await expect(lines(page, '.pointed').first()).toBeVisible();
    await lab.node('HashJoin').click();
    await expect(lines(page, '.selected').and(lines(page, '.pointed')).first()).toBeVisible();
    await page.keyboard.press('Escape');
  }

  await lab.button('Listing').click();
  await page.getByTestId('pipeline').nth(1).click();
  const reading = lines(page).filter({ hasText: 'i.quantity' }).first();
  await reading.hover();
  await expect(lab.node('TableScan i')).toHaveAttribute('data-pointed');
  await reading.click();
  await expect(lab.node('TableScan i')).toHaveAttribute('aria-pressed', 'true');
  await page.keyboard.press('ArrowRight');
  await expect(lab.node('HashJoin')).toHaveAttribute('aria-pressed', 'true');

  await page.getByTestId('code-lines').press('Home');
  await expect(page.getByTestId('pipeline').first()).toHaveAttribute('aria-current', 'true');
  await page.getByTestId('code-lines').press('ArrowDown');
  await page.getByTestId('code-lines').press('ArrowDown');
  await expect(lab.nodes.and(page.locator('[aria-pressed=true]'))).toHaveCount(1);
});

test('another constant finds the code in the cache', async ({ lab, page }) => {
  await openCode(lab, 'SELECT name FROM emp WHERE sal > 50');
  await expect(page.getByTestId('routine')).toContainText('miss');
  await lab.run('SELECT name FROM emp WHERE sal > 37');
  await expect(page.getByRole('list', { name: 'Parameters' })).toContainText('= 37');
  await expect(page.getByTestId('routine')).toContainText('hit');
  await expect(page.getByTestId('code-cache')).toContainText(/Hits\s*1/);
  await expect(page.getByTestId('code-lines')).not.toContainText('37');
});

test("the card says what the session's mode does, and the list sets it", async ({ lab, page }) => {
  await openCode(lab, 'SELECT name FROM emp WHERE sal > 50');
  await expect(page.getByTestId('own-mode')).toContainText('auto, it is interpreted');
  await page.getByRole('combobox', { name: 'exec.mode' }).selectOption({ label: 'compiled' });
  await expect(page.getByTestId('own-mode')).toContainText('compiled, it is compiled');
});

test('Calc steps come one at a time, and share what repeats', async ({ lab, page }) => {
  await openCode(lab, 'SELECT sal * 12, sal * 12 + 500 FROM emp WHERE sal * 12 > 600', 'Calc');
  await expect(page.getByTestId('calc-reason')).toContainText('filter_to_calc');
  await page.keyboard.press('ArrowRight');
  await expect(page.getByTestId('calc-reason')).toContainText('project_to_calc');
  await lab.button('Last Calc step').click();
  await expect(page.getByTestId('calc-reason')).toContainText('merge_calcs');
  await expect(lines(page).filter({ hasText: /= \$t\d \* \$t\d/ })).toHaveCount(1);
});

test('a race runs both sides, and names no winner on four rows', async ({ lab, page }) => {
  await openCode(lab, SALES, 'Race');
  await lab.button('Start the race').click();
  await expect(page.getByTestId('race').getByRole('listitem')).toHaveCount(11);
  await expect(page.getByTestId('race-outcome')).toContainText("Same rows as the interpreter's");
  await lab.run('SELECT name FROM emp WHERE sal > 50');
  await lab.button('Start the race').click();
  await expect(page.getByTestId('race-outcome')).toContainText(/Too (quick|close)/);
});

test('a costly query runs again only when asked, and can be canceled', async ({ lab, page }) => {
  await lab.start(
    'SELECT count(*) FROM shop_items a, shop_items b WHERE a.order_id || b.line LIKE b.quantity || a.line',
  );
  await expect(lab.node('Scan shop_items')).toHaveCount(2);
  await lab.button('Cancel').click();
  await lab.idle();
  await lab.openTab('Code');
  await lab.button('Run and record').click();
  await expect(page.getByTestId('code-offer')).toHaveText('Running…');
  await lab.button('Cancel').click();
  await expect(lab.button('Run and record')).toBeVisible();
  await lab.run('SELECT sal + 1 FROM emp');
  await expect(lines(page).first()).toBeVisible();
});

test('a long listing draws only what is in view', async ({ lab, page }) => {
  const sums = Array.from({ length: 60 }, (_, index) => `sal * ${index + 2} + id`);
  await openCode(lab, `SELECT ${sums.join(', ')} FROM emp`, 'Wasm');
  const total = Number(await lines(page).first().getAttribute('aria-setsize'));
  expect(total).toBeGreaterThan(1000);
  await page.getByTestId('code-lines').press('End');
  await expect(lines(page).last()).toHaveAttribute('aria-posinset', String(total));
  expect(await lines(page).count()).toBeLessThan(70);
});

test('rows step through the iterators', async ({ lab, page }) => {
  const [narration, results] = [page.getByTestId('narration'), page.getByTestId('result-so-far')];
  await openCode(lab, TOTALS, 'Iterators');
  await expect(narration).toHaveText('The client calls open() on Output.');
  await expect(page.getByTestId('code-lines')).toContainText('groups[d.name].add(sum(e.sal))');
  for (let step = 0; step < 6; step++) await page.keyboard.press('ArrowRight');
  await expect(narration).toContainText('into its hash table');
  await expect(page.getByTestId('call-stack').getByRole('listitem')).toHaveText([
    /Output/,
    /HashAgg/,
    /HashJoin/,
  ]);
  await expect(lab.node('HashJoin')).toHaveClass(/running/);
  await expect(page.getByTestId('held').getByRole('row')).toHaveCount(2);
  await page.keyboard.press('ArrowLeft');
  await expect(page.getByTestId('handed-up')).toBeVisible();
  await expect(page.getByTestId('held')).toHaveCount(0);

  await lab.button('Next result row').click();
  await expect(results.getByRole('cell')).toHaveText(['Eng', '200']);
  await page.getByRole('slider', { name: 'Step of the iterators' }).press('End');
  await expect(results.getByRole('cell')).toHaveText(['Eng', '200', 'Ops', '40']);
  await expect(page.getByTestId('calls')).toContainText(/next\(\)(\d+) of \1Calls of compiled code\d/);

  await lab.button('Play').click();
  await expect(page.getByTestId('iterator-position')).toContainText(/^3 of/);
});

test('every step of every kind of iterator stands at a line of its code', async ({ lab, page }) => {
  const queries = [
    `${HASHED} SELECT * FROM emp e FULL JOIN dept d ON e.dept_id = d.id AND sal > 50`,
    'SELECT id, id IN (SELECT dept_id FROM emp) FROM dept ORDER BY name LIMIT 1 OFFSET 1',
    'RESET ALL; SELECT id FROM dept WHERE NOT EXISTS (SELECT 1 FROM bonus WHERE amt < quota * 10)',
    'SELECT count(*) FROM (SELECT id FROM dept UNION SELECT emp_id FROM bonus UNION VALUES (7))',
    'SET planner.enable_hashagg = off; SELECT emp_id, max(amt) FROM bonus GROUP BY 1 LIMIT 1 OFFSET 1',
  ];
  for (const sql of queries) {
    await openCode(lab, sql, 'Iterators');
    await expect(page.getByTestId('iterator-position')).toContainText(/^1 of/);
    while ((await lab.button('Next step').getAttribute('aria-disabled')) === 'false') {
      await page.keyboard.press('ArrowRight');
      await expect(lines(page, '.running'), await page.getByTestId('narration').innerText()).toBeInViewport();
    }
  }
});

test('iterators say when they stop early, and what they leave to the executor', async ({ lab, page }) => {
  await openCode(lab, 'SELECT sum(quantity) FROM shop_items', 'Iterators');
  await expect(page.getByTestId('early-end')).toContainText('stopped after 5,000 steps');
  await lab.button('Try a query on them').click();
  await expect(lab.cells.first()).toHaveText('Eng');
  await expect(page.getByTestId('early-end')).toHaveCount(0);
  await lab.run('SELECT rank() OVER (ORDER BY sal) FROM emp');
  await expect(page.getByTestId('code-lines')).toContainText('computed whole by the executor');
  await lab.run('SELECT 10 / quota FROM dept');
  await lab.button('Run as iterators').click();
  await expect(page.getByTestId('early-end')).toContainText('division by zero');
});

test('the iterators of a prepared query get its arguments', async ({ lab, page }) => {
  await openCode(lab, 'PREPARE low AS SELECT name FROM emp WHERE sal < $1; EXECUTE low(60)', 'Iterators');
  await expect(page.getByTestId('code-lines')).toContainText('skip unless sal < 60');
  await lab.button('Last step').click();
  await expect(page.getByTestId('result-so-far').getByRole('cell')).toHaveText(['Cy']);
});

test('hostile names and values stay text', async ({ lab, page }) => {
  const name = '"<img src=x onerror=alert(1)>\n);"';
  await lab.run(`CREATE TABLE t (${name} TEXT); INSERT INTO t VALUES ('<script>alert(2)</script>'), ('b')`);
  await openCode(lab, `SELECT ${name} FROM t WHERE ${name} <> '<i>x</i>' ORDER BY 1`, 'Iterators');
  await expect(page.getByTestId('code-lines')).toContainText('<img src=x onerror=alert(1)>↵);');
  await lab.button('Next result row').click();
  await expect(page.getByTestId('result-so-far')).toContainText('<script>alert(2)</script>');
  for (const view of VIEWS) {
    await lab.button(view).click();
    await expect(page.locator('main img, main script')).toHaveCount(0);
  }
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing in the ${colorScheme} theme`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    await openCode(lab, `${TOTALS} HAVING sum(e.sal) > 50`, 'Race');
    await lab.button('Start the race').click();
    await expect(page.getByTestId('race')).toBeVisible();
    await lab.node('HashAgg').click();
    for (const view of VIEWS) {
      await lab.button(view).click();
      if (view === 'Iterators') await lab.button('Next result row').click();
      expect(await violations(page), view).toEqual([]);
    }
  });
}

test('all tabs are in sight on a small screen, and in a presentation', async ({ lab, page }) => {
  for (const width of [1366, 1024]) {
    await page.setViewportSize({ width, height: 768 });
    for (const key of ['1', '8', 'p', '2', 'p']) {
      await page.locator('#plan-pane').press(key);
      await expect(page.getByRole('tab', { name: 'Code' })).toBeInViewport({ ratio: 0.99 });
      await expect(page.getByRole('tab', { name: 'Rewrite' })).toBeInViewport({ ratio: 0.99 });
    }
  }
  await expect(lab.error).toHaveCount(0);
});
