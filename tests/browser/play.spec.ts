// Being the optimizer.
import { expect, JOIN, test } from './playground.ts';

test.use({ reducedMotion: 'reduce' });

test('rules are chosen by hand, taken back, and scored by cost and by rows', async ({ lab, page }) => {
  await lab.run(JOIN);
  await lab.openTab('Play');
  const [moves, offers] = [page.getByTestId('moves'), page.getByTestId('offer')];
  const scores = page.getByTestId('score').locator('strong');
  await lab.button('Run both plans').click();
  await expect(scores).toHaveText([/^\d\d$/, /^\d\d$/]);

  await lab.node('Filter').click();
  await offers.filter({ hasText: 'Split AND' }).click();
  await lab.node('Filter').click({ position: { x: 20, y: 10 } });
  await offers.filter({ hasText: 'Turn filter into join condition' }).click();
  await expect(lab.node('Join')).toBeVisible();
  await lab.button('Undo').click();
  await expect(lab.node('Product')).toBeVisible();
  await lab.button('Redo').click();
  await expect(moves).toContainText('2 moves');

  const done = page.getByText('The optimizer would make no more rewrites');
  for (let made = 3; ; made++) {
    await lab.button('What would the optimizer do?').click();
    const hinted = offers.filter({ hasText: "The optimizer's choice" });
    await expect(hinted.or(done)).toBeVisible();
    if (await done.isVisible()) break;
    await hinted.click();
    await expect(moves).toContainText(`${made} moves`);
  }
  await lab.button('Run both plans').click();
  await expect(scores).toHaveText(['100', '100']);
  await expect(page.getByTestId('play-card')).toContainText('Both give the same rows');
});

test('a join order is built by hand, and costs what the textbook says', async ({ lab, page }) => {
  await lab.run(`SET planner.profile = 'textbook';
    SELECT * FROM lesson.a a, lesson.b b, lesson.c c, lesson.d d WHERE a.x = b.x AND b.y = c.y AND c.z = d.z`);
  await lab.openTab('Play');
  await lab.button('Let the optimizer do all but the join order').click();
  await expect(page.getByTestId('moves')).toContainText('1 move');
  await lab.button('Order the joins by hand').click();
  const piece = (name: string) =>
    page.getByTestId('piece').filter({ has: page.getByText(name, { exact: true }) });
  const join = async (left: string, right: string) => {
    await piece(left).click();
    await expect(piece(right)).toContainText('join:');
    await piece(right).click();
  };
  await join('a', 'b');
  await lab.button('Take the last join back').click();
  await join('c', 'd');
  await join('b', 'c ⋈ d');
  await expect(page.getByTestId('join-builder')).toContainText('20 + 100 = 120');
  await join('a', 'b ⋈ (c ⋈ d)');
  await expect(page.getByTestId('score').getByRole('cell')).toHaveText(['130', '65', '50']);
});
