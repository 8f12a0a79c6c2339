// The page as the tests drive it. Every test also fails on an uncaught error, or a request to another origin.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { test as base, expect, type Locator, type Page } from '@playwright/test';

export { expect };

export const JOIN = "SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND d.name = 'Eng' ORDER BY 1";
export const UNMATCHED = 'SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL';
/** Far more pairs than any machine gets through, none of which is kept. */
export const ENDLESS =
  'SELECT count(*) FROM lineitem a, lineitem b WHERE a.l_comment || b.l_comment LIKE a.l_shipmode';

export function tpch(file: string): string {
  const folder = process.env.PLANLAB_TPCH;
  if (!folder) throw new Error('PLANLAB_TPCH does not name the TPC-H folder. scripts/test sets it.');
  return path.join(folder, file);
}

export function tpchTables(): string[] {
  return readdirSync(tpch('.')).flatMap((file) => (file.endsWith('.parquet') ? [tpch(file)] : []));
}

export function tpchQuery(number: string): string {
  return readFileSync(tpch(`queries/${number}.sql`), 'utf8');
}

/** Writes a file for this test, and gives its path. */
export function scratchFile(name: string, contents: string | Buffer): string {
  const file = test.info().outputPath(name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, contents);
  return file;
}

/** A file that `files/make.py` wrote. */
export function fixture(name: string): string {
  return path.join(import.meta.dirname, 'files', name);
}

/** What axe finds wrong with the page. */
export async function violations(page: Page): Promise<string[]> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
}

export class Playground {
  readonly page: Page;
  readonly editor: Locator;
  readonly steps: Locator;
  readonly position: Locator;
  readonly plan: Locator;
  readonly nodes: Locator;
  readonly card: Locator;
  readonly results: Locator;
  readonly cells: Locator;
  readonly error: Locator;
  readonly notice: Locator;
  readonly arrival: Locator;
  readonly doubt: Locator;
  readonly dialog: Locator;

  constructor(page: Page) {
    this.page = page;
    this.editor = page.getByTestId('editor').getByRole('textbox');
    this.steps = page.getByTestId('step');
    this.position = page.getByTestId('position');
    this.plan = page.getByTestId('plan');
    this.nodes = page.getByTestId('plan-node');
    this.card = page.getByTestId('rule-card');
    this.results = page.getByTestId('results');
    this.cells = this.results.getByRole('gridcell');
    this.error = page.getByTestId('error');
    this.notice = page.getByTestId('notice');
    this.arrival = page.getByTestId('arrival');
    this.doubt = page.getByTestId('doubt');
    this.dialog = page.getByRole('dialog');
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** The operators whose names begin so. */
  node(title: string): Locator {
    return this.nodes.and(this.page.getByRole('button', { name: new RegExp(`^${title}\\b`) }));
  }

  refusal(rule: string): Locator {
    return this.page.getByTestId('refusal').filter({ hasText: rule });
  }

  /** Gives the path of the file. */
  async saveAs(item: string): Promise<string> {
    await this.button('Save as').click();
    const [download] = await Promise.all([
      this.page.waitForEvent('download'),
      this.page.getByRole('menuitem', { name: item, exact: true }).click(),
    ]);
    const file = test.info().outputPath(download.suggestedFilename());
    await download.saveAs(file);
    return file;
  }

  async openTab(name: string): Promise<void> {
    await this.page.getByRole('tab', { name, exact: true }).click();
  }

  table(name: string): Locator {
    return this.page.getByTestId('table').filter({ has: this.page.getByText(name, { exact: true }).first() });
  }

  /** Unfolds a table in the list, and presses one of its buttons. */
  async useTable(name: string, action: string): Promise<void> {
    const row = this.table(name).getByRole('button').first();
    if ((await row.getAttribute('aria-expanded')) === 'false') await row.click();
    await this.table(name).getByRole('button', { name: action, exact: true }).click();
  }

  async open(): Promise<void> {
    await this.page.goto('./');
    await expect(this.cells.first()).toBeVisible();
  }

  async write(sql: string): Promise<void> {
    await this.editor.focus();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(sql);
  }

  /** Runs a script, without waiting for it. */
  async start(sql: string): Promise<void> {
    await this.write(sql);
    await this.page.keyboard.press('Control+Enter');
  }

  async run(sql: string): Promise<void> {
    await this.start(sql);
    await this.idle();
  }

  async idle(): Promise<void> {
    await expect(this.results).toHaveAttribute('aria-busy', 'false');
  }

  async goTo(index: number): Promise<void> {
    await this.steps.nth(index).click();
    await expect(this.position).toContainText(`Step ${index} of`);
  }

  /** Drags files from the disk onto the page, or onto a part of it, as the operating system would. */
  async drop(files: string[], target: Locator = this.plan): Promise<void> {
    const { x, y } = (await target.boundingBox())!;
    const devtools = await this.page.context().newCDPSession(this.page);
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      const data = { items: [], files, dragOperationsMask: 1 };
      await devtools.send('Input.dispatchDragEvent', { type, x: x + 20, y: y + 10, data });
    }
    await this.idle();
  }
}

export const test = base.extend<{ lab: Playground }>({
  lab: async ({ page, context, baseURL }, use) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    context.on('request', (request) => {
      const isOwn = [baseURL!, 'data:', 'file:'].some((start) => request.url().startsWith(start));
      if (!isOwn) faults.push(`request to ${request.url()}`);
    });
    const lab = new Playground(page);
    await lab.open();
    await use(lab);
    expect(faults).toEqual([]);
  },
});
