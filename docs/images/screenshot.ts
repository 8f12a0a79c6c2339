// Takes playground.png, search.png, reflections.png, import.png and profile.png from the site in dist/.
import path from 'node:path';
import { chromium, expect } from '@playwright/test';
import { launchOptions } from '../../scripts/site/chromium.ts';
import { DIST } from '../../scripts/site/paths.ts';
import { host } from '../../scripts/site/server.ts';

const REFLECTED = `ALTER TABLE shop_items CREATE AGGREGATE REFLECTION sold
USING DIMENSIONS (product_id, line) MEASURES (quantity);
SELECT category, avg(quantity) FROM shop_items JOIN shop_products ON id = product_id
WHERE line < 3 GROUP BY category`;

const site = await host({ '/': DIST });
const browser = await chromium.launch(launchOptions());
try {
  const viewport = { width: 1366, height: 768 };
  const page = await browser.newPage({
    viewport,
    deviceScaleFactor: 1.5,
    reducedMotion: 'reduce',
    serviceWorkers: 'block',
  });
  await page.goto(site.origin);
  await page.getByRole('button', { name: 'Examples' }).click();
  await page.getByRole('menuitem', { name: 'Ordering four tables' }).click();
  await expect(page.getByTestId('rule-card')).toContainText('Ordering four tables');
  await page.getByTestId('step').filter({ hasText: 'Push filter below join' }).last().click();
  await page.getByRole('button', { name: 'Run this step' }).click();
  await expect(page.getByTestId('rule-card')).toContainText('Same rows as step', { timeout: 60_000 });
  await page.mouse.move(0, 0);
  await page.screenshot({ path: path.join(import.meta.dirname, 'playground.png') });

  await page.getByRole('tab', { name: 'Search' }).click();
  await expect(page.getByTestId('strategy').last()).toContainText(/\d/);
  const card = page.getByTestId('search-card');
  await page.keyboard.press('Shift+G');
  await expect(async () => {
    await page.keyboard.press('Shift+W');
    await expect(card).toContainText('Join leads', { timeout: 1000 });
  }).toPass();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: path.join(import.meta.dirname, 'search.png'), animations: 'disabled' });

  await page.getByTestId('editor').getByRole('textbox').fill(REFLECTED);
  await page.getByTestId('run').click();
  await page.getByRole('tab', { name: 'Reflections' }).click();
  await page.getByRole('button', { name: 'Run with and without' }).click();
  await expect(card).toContainText('Same rows');
  await page.getByRole('button', { name: 'Substitute' }).click();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: path.join(import.meta.dirname, 'reflections.png'), animations: 'disabled' });

  const days = Array.from({ length: 40 }, (_, index) => `${(index % 12) + 1}/${(index % 7) + 1}/2024`);
  const rows = days.map((day, index) => `${day};Café ${index + 1};0${1067 + index};1.${204 + index},50\n`);
  const buffer = Buffer.from(`Sales by shop\n\nday;shop;postcode;amount\n${rows.join('')}`, 'latin1');
  await page.getByTestId('file-input').setInputFiles({ name: 'sales.csv', mimeType: 'text/csv', buffer });
  await page.getByTestId('arrival').getByRole('button', { name: 'Import settings' }).click();
  await expect(page.getByRole('dialog').getByRole('cell').first()).toBeVisible();
  await page.getByRole('dialog').screenshot({ path: path.join(import.meta.dirname, 'import.png') });

  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Examples' }).click();
  await page.getByRole('menuitem', { name: 'Two workers share a join' }).click();
  await expect(page.getByTestId('minor-fragment')).toHaveCount(5);
  await page.getByTestId('profile').screenshot({ path: path.join(import.meta.dirname, 'profile.png') });
} finally {
  await browser.close();
  site.close();
}
