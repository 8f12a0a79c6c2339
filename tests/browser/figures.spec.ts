// Saving a step as a picture, and a trace as a page.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, scratchFile, test } from './playground.ts';

const HOSTILE = '</text><img src=x onerror=alert(1)>';
const SQL = `SELECT d.name FROM dept d FULL JOIN emp e ON e.dept_id = d.id WHERE e.name <> '${HOSTILE}' AND d.name <> '\\a{%_^~#$&é'`;

test.beforeEach(async ({ lab }) => {
  await lab.run(SQL);
  await lab.goTo(1);
});

test("SVG and PNG show the step, and the user's text stays text", async ({ lab, context }) => {
  const [svg, png] = [await lab.saveAs('SVG'), readFileSync(await lab.saveAs('PNG'))];
  const viewer = await context.newPage();
  await viewer.goto(pathToFileURL(svg).href);
  await expect(viewer.locator('text', { hasText: HOSTILE })).toBeVisible();
  await expect(viewer.locator('text').last()).toHaveText('Step 1: Split AND');
  await expect(viewer.locator('img, parsererror')).toHaveCount(0);

  const width = Number(await viewer.locator('svg').getAttribute('width'));
  expect([png.toString('latin1', 1, 4), png.readUInt32BE(16)]).toEqual(['PNG', 2 * width]);
  const inked = await lab.page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
      canvas.drawImage(image, 0, 0);
      return canvas.getImageData(0, 0, image.width, image.height).data.filter((level) => level < 100).length;
    },
    [...png],
  );
  expect(inked).toBeGreaterThan(5000);
});

test('TikZ compiles, in words and in algebra', async ({ lab }) => {
  const inWords = readFileSync(await lab.saveAs('TikZ'), 'utf8');
  await lab.button('Algebra').click();
  const inAlgebra = readFileSync(await lab.saveAs('TikZ'), 'utf8');
  expect([inWords.includes('Full~join'), inAlgebra.includes('\\bowtie')]).toEqual([true, true]);
  test.skip(
    spawnSync('kpsewhich', ['tikz.sty']).status !== 0,
    'skipped compiling: there is no LaTeX with TikZ',
  );
  const document = `\\documentclass{article}\\usepackage{tikz}\\begin{document}\n${inWords}\n${inAlgebra}\\end{document}`;
  const file = scratchFile('plan.tex', document);
  const log = execFileSync('pdflatex', ['-halt-on-error', '-no-shell-escape', file], {
    cwd: path.dirname(file),
  });
  expect(String(log)).toContain('Output written on plan.pdf (1 page');
});

test('the handout has every step, and the web page steps with no network', async ({ lab, browser }) => {
  const [handout, stepper] = [await lab.saveAs('Handout'), await lab.saveAs('Web page')];
  const steps = await lab.steps.count();
  const page = await browser.newPage({ offline: true });
  const requests: string[] = [];
  page.on('request', (request) => requests.push(new URL(request.url()).protocol));

  await page.goto(pathToFileURL(handout).href);
  await page.emulateMedia({ media: 'print' });
  await expect(page.getByRole('img')).toHaveCount(steps);
  await expect(page.locator('pre')).toHaveText(SQL);
  await expect(page.getByRole('button')).toHaveCount(0);

  await page.emulateMedia({ media: 'screen' });
  await page.goto(pathToFileURL(stepper).href);
  const heading = page.getByRole('heading', { level: 2 });
  await expect(heading).toHaveText('Step 0: As written');
  await page.keyboard.press('PageDown');
  await expect(heading).toHaveText('Step 1: Split AND');
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(page.getByRole('img')).toHaveAccessibleName(/^Step 2/);
  await expect(page.locator('img')).toHaveCount(0);
  expect(requests.filter((protocol) => !['file:', 'data:'].includes(protocol))).toEqual([]);
  await page.close();
});
