import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../support/receiver.js';
import { dataFolderOf, runTwin, scratchFolder } from '../support/twin.js';
import { lostNode } from './incidents.js';

test('alerts test reports each receiver by name, and fails if one refuses', async () => {
  const [good, bad] = [await startReceiver(), await startReceiver(() => 403)];
  for (const each of [good, bad]) onTestFinished(each.close);
  const { status, stdout, stderr } = await runTwin([
    'alerts',
    'test',
    '--webhook',
    good.url,
    '--slack',
    `${bad.url}/hush`,
  ]);
  expect(stdout).toMatch(/webhook +webhook +delivered\nslack +slack +HTTP 403/);
  expect([status, (stdout + stderr).includes('hush')]).toEqual([1, false]);
  expect(good.alerts()).toMatchObject([{ kind: 'TEST', status: 'firing' }]);
  expect(await runTwin(['alerts', 'test'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No receiver'),
  });
});

test('alerts backtest applies the routes of the file, and sends nothing', async () => {
  const hook = await startReceiver();
  onTestFinished(hook.close);
  const config = join(scratchFolder(), 'twin.yaml');
  const receivers = ['shop', 'bank'].map(
    (name) => `    - {name: ${name}, type: webhook, url: "${hook.url}", routes: [{namespaces: [${name}]}]}`,
  );
  writeFileSync(config, ['alerts:', '  receivers:', ...receivers].join('\n'));
  const words = ['alerts', 'backtest', '--config', config, '--data', await dataFolderOf({ prod: lostNode().lines })];
  const { stdout, stderr } = await runTwin([...words, '-o', 'json']);
  expect(JSON.parse(stdout)).toMatchObject([
    { time: '2026-01-01T00:04:00.000Z', receiver: 'shop', status: 'firing', kind: 'NODE_LOST' },
    { time: '2026-01-01T00:10:00.000Z', receiver: 'shop', status: 'resolved', kind: 'NODE_LOST' },
  ]);
  expect(stderr).toBe('shop would have had 1 alert.\nbank would have had 0 alerts.\n');
  expect((await runTwin([...words, '--since', '2026-01-01T00:11:00Z'])).stdout).toBe('');
  expect(hook.requests).toEqual([]);
});
