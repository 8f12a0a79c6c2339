// Stepping through the longest TPC-DS trace, beside a plan of five operators: `stepping.ts TABLES QUERIES RUNS`.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Browser, Page } from '@playwright/test';
import { SITE_PATH } from '../worker/blank-page.ts';
import { filesIn } from './engines.ts';
import { printRow, round, runBench } from './stage.ts';

const [tables = '', queries = '', runsText] = process.argv.slice(2);
const SMALL = "SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND d.name = 'Eng' AND e.sal > 50";
const SMALL_OPERATORS = 5;
/** Faster than anyone reads, and in the middle of the step's animation. */
const PAUSE_MS = 100;

declare global {
  var nextPaint: Promise<number>;
}

/** Runs in the page. A message that is posted in a frame's callback arrives when that frame has been painted. */
function timeEachKey(): void {
  const position = document.querySelector('.stage')!;
  addEventListener(
    'keydown',
    ({ timeStamp }) => {
      const said = () => position.querySelector('[data-testid=position]')?.textContent;
      const before = said();
      globalThis.nextPaint = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (said() === before) return;
          observer.disconnect();
          requestAnimationFrame(() => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = () => resolve(performance.now() - timeStamp);
            port2.postMessage(null);
          });
        });
        observer.observe(position, { subtree: true, characterData: true, childList: true });
      });
    },
    { capture: true },
  );
}

async function idle(page: Page): Promise<void> {
  await page.locator('[data-testid=results][aria-busy=false]').waitFor({ timeout: 0 });
}

/** Gives the number of the last step. */
async function trace(page: Page, sql: string): Promise<number> {
  await page.getByTestId('editor').getByRole('textbox').fill(sql);
  await page.getByTestId('run').click();
  await idle(page);
  return (await page.getByTestId('step').count()) - 1;
}

async function press(page: Page, keys: string[]): Promise<number[]> {
  const times: number[] = [];
  for (const key of keys) {
    await page.waitForTimeout(PAUSE_MS);
    await page.keyboard.press(key);
    times.push(await page.evaluate(() => globalThis.nextPaint));
  }
  return times;
}

function quantile(times: number[], share: number): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1] ?? NaN;
}

async function bench(browser: Browser, origin: string): Promise<object> {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, serviceWorkers: 'block' });
  // The functions that run in the page were compiled by tsx, which calls this helper.
  await page.addInitScript('globalThis.__name = (value) => value');
  await page.goto(origin + SITE_PATH);
  await page.getByRole('gridcell').first().waitFor();
  await page.getByTestId('file-input').setInputFiles(filesIn(tables, '.parquet'));
  await page.getByTestId('table').getByText('web_site').waitFor();
  await idle(page);

  let longest = { file: '', steps: 0 };
  for (const file of filesIn(queries, '.sql')) {
    const steps = await trace(page, readFileSync(file, 'utf8'));
    if (steps > longest.steps) longest = { file, steps };
  }
  await page.evaluate(timeEachKey);

  const times = { long: [] as number[], small: [] as number[] };
  let operators = 0;
  for (let run = 0; run < Number(runsText); run++) {
    await trace(page, readFileSync(longest.file, 'utf8'));
    operators = await page.getByTestId('plan-node').count();
    times.long.push(...(await press(page, Array<string>(longest.steps).fill('ArrowRight'))));

    // Back and forth between two of its steps that both have five operators, as often.
    const last = await trace(page, SMALL);
    const sizes: number[] = [];
    for (let step = 0; step <= last; step++) {
      await page.getByTestId('step').nth(step).click();
      await page.waitForTimeout(800);
      sizes.push(await page.getByTestId('plan-node').count());
    }
    const first = sizes.findIndex((size, step) => size === SMALL_OPERATORS && sizes[step + 1] === size);
    if (first < 0)
      throw new Error(`the small query has no two steps of ${SMALL_OPERATORS} operators: ${sizes}`);
    await page.getByTestId('step').nth(first).click();
    const keys = Array.from({ length: longest.steps }, (_, at) => (at % 2 ? 'ArrowLeft' : 'ArrowRight'));
    times.small.push(...(await press(page, keys)));
  }

  printRow('plan', ['presses', 'median ms', 'p95 ms', 'worst ms']);
  for (const [name, own] of Object.entries(times)) {
    printRow(name, [String(own.length), ...[0.5, 0.95, 1].map((share) => quantile(own, share).toFixed(1))]);
  }
  const [long, small] = [quantile(times.long, 0.95), quantile(times.small, 0.95)];
  return {
    p95_ratio: round(long / small),
    p95_ms: round(long),
    small_p95_ms: round(small),
    query: path.basename(longest.file, '.sql'),
    steps: longest.steps,
    operators,
  };
}

await runBench('From key press to paint: the longest TPC-DS trace, and a plan of five operators', bench);
