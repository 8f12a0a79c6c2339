// The page in Firefox, as the tests drive it. Every test also fails on an uncaught error.
import { expect } from '@playwright/test';
import type { Page } from 'puppeteer-core';
import { launchFirefox } from '../../scripts/site/firefox.ts';
import type { OfflineState } from '../../web/ui/js/offline.ts';
import { test as base } from '../browser/deployment.ts';

export function byId(testId: string): string {
  return `[data-testid=${testId}]`;
}

const CELLS = `${byId('results')} [role=gridcell]`;

export class Tab {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  texts(selector: string): Promise<string[]> {
    return this.page.$$eval(selector, (elements) => elements.map(({ textContent }) => textContent.trim()));
  }

  async shows(testId: string, text: string): Promise<void> {
    await expect.poll(async () => (await this.texts(byId(testId))).join('\n')).toContain(text);
  }

  async showsCells(cells: string[]): Promise<void> {
    await expect.poll(() => this.texts(CELLS)).toEqual(cells);
  }

  async reaches(state: OfflineState): Promise<void> {
    await expect.poll(() => this.page.evaluate(() => document.documentElement.dataset.offline)).toBe(state);
  }

  async idle(): Promise<void> {
    await this.page.waitForSelector(`${byId('results')}[aria-busy=false]`);
  }

  async click(selector: string, text: string): Promise<void> {
    await this.page.locator(`${selector}::-p-text(${text})`).click();
  }

  async pressWithControl(key: 'a' | 'Enter'): Promise<void> {
    const modifier = process.platform === 'darwin' ? 'Meta' : 'Control';
    await this.page.keyboard.down(modifier);
    await this.page.keyboard.press(key);
    await this.page.keyboard.up(modifier);
  }

  async run(sql: string): Promise<void> {
    await this.page.locator(`${byId('editor')} [role=textbox]`).click();
    await this.pressWithControl('a');
    await this.page.keyboard.type(sql);
    await this.pressWithControl('Enter');
    await this.idle();
  }

  async addFiles(files: string[]): Promise<void> {
    const input = await this.page.waitForSelector(`input${byId('file-input')}`);
    await input.uploadFile(...files);
  }

  async reload(): Promise<void> {
    await this.shows('saving', 'Saved');
    await this.page.reload();
    await this.page.waitForSelector(CELLS);
    await this.idle();
  }
}

export const test = base.extend<{ tab: Tab }>({
  tab: async ({ site }, use, testInfo) => {
    const browser = await launchFirefox();
    try {
      const page = await browser.newPage();
      const faults: string[] = [];
      page.on('pageerror', (error) => faults.push(String(error)));
      await page.goto(site.url);
      await page.waitForSelector(CELLS);
      await use(new Tab(page));
      if (testInfo.status !== 'passed') await page.screenshot({ path: testInfo.outputPath('failed.png') });
      expect(faults).toEqual([]);
    } finally {
      await browser.close();
    }
  },
});
