import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { programOnPath } from '../support/programs.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { dataFolderOf, startTwin } from '../support/twin.js';
import { until } from '../support/waiting.js';

test('promtool accepts /metrics of a twin that watches, alerts and has findings', async ({ onTestFinished }) => {
  const promtool = programOnPath(['promtool'], 'prometheus');
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  const data = await dataFolderOf('stuck-terminating');
  const name = 'a "quoted" \\ name';
  const twin = await startTwin([
    'serve',
    '--data',
    data,
    '--kubeconfig',
    api.kubeconfig,
    '--cluster',
    name,
    '--webhook',
    api.url,
  ]);
  await until('readiness', async () => (await fetch(`${twin.url}/readyz`)).ok);
  await twin.query('{ now }');
  const input = await until('the findings', async () => {
    const text = await (await fetch(`${twin.url}/metrics`)).text();
    return text.includes('twin_open_findings{') && text;
  });
  await twin.stop();
  expect(input).toContain('twin_ingest_records_total{cluster="a \\"quoted\\" \\\\ name"}');
  expect(spawnSync(promtool, ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  });
});
