import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Lab, startLab } from '../../support/lab/index.js';
import { type Server, scratchFolder, startTwin } from '../../support/twin.js';
import { card, eventually, momentOf, visit } from './visit.js';

let lab: Lab;
let twin: Server;
beforeAll(async () => {
  lab = await startLab();
  await lab.nodes.add('node-1');
  await lab.namespace('shop');
  await lab.workload('deployments', 'shop', 'web', 2, {}, { strategy: { type: 'Recreate' } });
  await lab.settled('shop', 'web', 2);
  twin = await startTwin(['serve', '--data', scratchFolder(), '--kubeconfig', lab.kubeconfig]);
});
afterAll(async () => {
  await twin?.stop();
  await lab?.stop();
});

test('what is typed into the clock outlasts live updates', async () => {
  const page = await visit(twin.url);
  await page.getByRole('button', { name: /UTC/ }).click();
  await page.keyboard.type('11:4');
  const before = await momentOf(page);
  await lab.kubectl('label', 'node', 'node-1', 'note=typing');
  await eventually(() => momentOf(page)).toBeGreaterThan(before);
  expect(await page.getByLabel('Go to a time').inputValue()).toBe('11:4');
});

test('a frozen twin does not look live, and once it runs the page names the edit that it missed', async () => {
  const page = await visit(twin.url, { viewport: { width: 390, height: 500 }, tolerated: /net::ERR_/ });
  const live = page.getByRole('button', { name: 'Live', pressed: true });
  const greenCheck = page.locator('.empty.tone-good');
  await live.waitFor();
  await greenCheck.scrollIntoViewIfNeeded();

  twin.child.kill('SIGSTOP');
  onTestFinished(() => void twin.child.kill('SIGCONT'));
  await lab.kubectl('set', 'resources', 'deploy/web', '-n', 'shop', '--requests=memory=9Ti');
  const banner = page.getByText('Out of contact.');
  await banner.waitFor();
  expect((await banner.boundingBox())!.y).toBeGreaterThanOrEqual(0);
  expect([await live.count(), await greenCheck.count()]).toEqual([0, 0]);
  expect(await page.locator('.stat', { hasText: 'Critical' }).innerText()).not.toContain('0');

  twin.child.kill('SIGCONT');
  await card(page, 'Not serving at this moment')
    .getByRole('link', { name: /shop\/web/ })
    .click();
  await card(page, 'Diagnosis').locator('.added', { hasText: '9Ti' }).first().waitFor();
  await live.waitFor();
  expect(await banner.count()).toBe(0);
});
