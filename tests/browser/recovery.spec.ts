// A worker that traps or hangs is replaced, and the page goes on.
import type { BrowserContext } from '@playwright/test';
import { expect, JOIN, test, tpch } from './playground.ts';
import { trap } from './storage.ts';

const PERU = "SELECT n_nationkey FROM nation n, dept d WHERE n.n_regionkey = d.id AND n_name = 'PERU'";

/** Makes each later worker trap on the calls that meet a condition on `call`. */
async function trapOn(context: BrowserContext, condition: string): Promise<void> {
  await context.route('**/worker-*.js', async (route) => {
    const response = await route.fetch();
    const fault = `addEventListener('message', (event) => {
      const call = event.data;
      if (!call.callJson || !(${condition})) return;
      event.stopImmediatePropagation();
      throw new WebAssembly.RuntimeError('unreachable');
    });`;
    await route.fulfill({ response, body: fault + (await response.text()) });
  });
}

test('after a trap the tables, the SQL, the switches and the trace still work', async ({ lab, page }) => {
  await lab.drop([tpch('nation.parquet')]);
  await lab.run(PERU);
  await lab.goTo(1);
  await lab.card.getByRole('switch').click();
  await expect(page.getByRole('button', { name: 'Rules 1 off' })).toBeVisible();
  await lab.idle();
  const steps = await lab.steps.allTextContents();

  await trap(page);
  await expect(lab.notice).toContainText('restarted');
  await expect(lab.editor).toHaveText(PERU);
  await lab.goTo(steps.length - 1);
  await lab.goTo(0);
  await lab.button('Run this step').click();
  await expect(lab.results).toContainText('from step 0');
  await expect(lab.cells).toHaveText(['17']);
  await expect(lab.steps).toHaveText(steps);
});

test('what SQL made or changed comes back after a trap, and no statement runs twice', async ({
  lab,
  page,
}) => {
  const query = 'SELECT count(*), max(r), (SELECT count(*) FROM nation) FROM drawn';
  await lab.drop([tpch('nation.parquet')]);
  await lab.run(`CREATE TABLE draws AS SELECT id, random() AS r FROM shop_orders;
    ALTER TABLE draws ADD PRIMARY KEY (id);
    CREATE VIEW drawn AS SELECT r FROM draws`);
  await lab.run(`INSERT INTO nation SELECT n_nationkey + 25, n_name, 0, '' FROM nation; ${query}`);
  await expect(lab.cells.nth(2)).toHaveText('50');
  const cells = await lab.cells.allTextContents();

  await trap(page);
  await expect(lab.notice).toContainText('restarted');
  await lab.goTo(1);
  await lab.button('Run this step').click();
  await expect(lab.results).toContainText('from step 1');
  await expect(lab.cells).toHaveText(cells);
  await lab.run('INSERT INTO draws VALUES (7, 0)');
  await expect(lab.error).toContainText('id = 7 is a duplicate');
});

test('a worker that ignores Cancel is replaced', async ({ lab, page }) => {
  await lab.drop([tpch('nation.parquet')]);
  await page.workers()[0].evaluate(() => {
    self.onmessage = () => {
      for (;;);
    };
  });
  await lab.start(PERU);
  await lab.button('Cancel').click();
  await expect(lab.notice).toContainText('did not stop in time');
  await lab.run(PERU);
  await expect(lab.cells).toHaveText(['17']);
});

test('a file that traps each new worker is set aside', async ({ lab, page, context }) => {
  await lab.drop([tpch('nation.parquet')]);
  await trapOn(context, 'call.files.length > 0');
  await trap(page);
  await expect(page.getByTestId('waiting-table')).toContainText(/nation.*the engine stopped/);
  await lab.run(JOIN);
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
});

test('an engine that always traps is not restarted for ever', async ({ lab, page, context }) => {
  let started = 0;
  page.on('worker', () => started++);
  await trapOn(context, `call.callJson.includes('Restore')`);
  await trap(page);
  await expect(lab.error).toContainText('It does not restart');
  expect(started).toBe(2);
  await context.unrouteAll();
  await lab.run(JOIN);
  await expect(lab.cells).toHaveText(['Ada', 'Bo']);
});

test('an engine that cannot be loaded is reported', async ({ lab, page, context }) => {
  await context.route('**/planlab_worker*.wasm', (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await expect(lab.error).toHaveText([/could not be loaded.*Reload the page/]);
});

test('a page that cannot be loaded is reported', async ({ lab, page, context }) => {
  await lab.idle();
  await context.route('**/page-*.js', (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await expect(page.getByRole('status')).toHaveText(/planlab could not start: .*page-\w+\.js/);
});
