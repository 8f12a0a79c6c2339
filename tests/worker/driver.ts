// Drives the harness from a test.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type JSHandle, type Page, test } from '@playwright/test';
import { DIST } from '../../scripts/site/paths.ts';
import { type Host, host } from '../../scripts/site/server.ts';
import { SITE_PATH, writeBlankPage } from './blank-page.ts';
import type { Harness, Row } from './harness.ts';

/** Starts each test of a file on the blank page. Gives paths in a folder that goes when they end. */
export function openHarnessPage(): (fileName: string) => string {
  let scratch: string;
  let server: Host;
  test.beforeAll(async () => {
    scratch = mkdtempSync(path.join(tmpdir(), 'planlab-worker-'));
    await writeBlankPage(path.join(import.meta.dirname, 'harness.ts'), scratch);
    server = await host({ [SITE_PATH]: DIST, '/': scratch });
  });
  test.afterAll(() => {
    server.close();
    rmSync(scratch, { recursive: true });
  });
  test.beforeEach(({ page }) => page.goto(server.origin));
  return (fileName) => path.join(scratch, fileName);
}

export function start(page: Page): Promise<JSHandle<Harness>> {
  return page.evaluateHandle(() => new window.Harness());
}

export function query(engine: JSHandle<Harness>, sql: string): Promise<Row[]> {
  return engine.evaluate((engine, sql) => engine.query(sql), sql);
}

export async function addFile(page: Page, engine: JSHandle<Harness>, file: string): Promise<void> {
  await page.locator('input').setInputFiles(file);
  await engine.evaluate((engine) => engine.addChosenFiles());
}
