import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { programOnPath } from '../support/programs.js';
import { Script } from '../support/script/index.js';
import { dataFolderOf, scratchFolder, startTwin } from '../support/twin.js';
import { freePorts, until } from '../support/waiting.js';

const dashboard = JSON.parse(
  readFileSync(new URL('../../deploy/helm/dashboards/cluster-twin.json', import.meta.url), 'utf8'),
);

/** The only replica of shop/web crashes, and bank is well. */
function outageInShop() {
  const script = new Script();
  script.nodes('a');
  const [web, ledger] = ['shop/web', 'bank/ledger'].map((name) => script.deployment(name, { replicas: 1 }));
  ledger!.run('a');
  const pod = web!.run('a');
  script.wait(60);
  pod.crash();
  return script.wait(600).lines;
}

test('a real Prometheus that scrapes two replicas answers every query of the dashboard', async ({ onTestFinished }) => {
  const data = await dataFolderOf({ prod: outageInShop() });
  const twin = await startTwin(['serve', '--data', data, '--no-watch']);
  const folder = scratchFolder();
  const targets = [new URL(twin.url).host];
  const jobs = ['one', 'two'].map((name) => ({ job_name: name, static_configs: [{ targets }] }));
  writeFileSync(join(folder, 'config'), JSON.stringify({ global: { scrape_interval: '2s' }, scrape_configs: jobs }));
  const address = `127.0.0.1:${(await freePorts(1))[0]}`;
  const flags = [
    `--config.file=${folder}/config`,
    `--storage.tsdb.path=${folder}/db`,
    `--web.listen-address=${address}`,
  ];
  const prometheus = spawn(programOnPath(['prometheus'], 'prometheus'), flags, { stdio: 'ignore' });
  onTestFinished(() => void prometheus.kill('SIGKILL'));

  const ask = async (path: string, parameters: Record<string, string>): Promise<any> => {
    const response = await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`);
    const { status, error, data } = (await response.json()) as any;
    if (status !== 'success') throw new Error(error);
    return data;
  };
  const filled = (expression: string, namespace = '.*') =>
    expression.replaceAll('$cluster', '.*').replaceAll('$namespace', namespace).replaceAll('$__rate_interval', '5m');
  const seriesOf = async (title: string, namespace?: string): Promise<any[]> => {
    const [{ expr }] = dashboard.panels.find((panel: any) => panel.title === title).targets;
    return (await ask('query', { query: filled(expr, namespace) })).result;
  };
  const isScraped = async () => (await ask('query', { query: 'count(twin_log_records_total) == 2' })).result.length > 0;
  await until('both scrapes', () => isScraped().catch(() => false));

  for (const { title } of dashboard.panels)
    await until(`a number in "${title}"`, async () => {
      await twin.query('{ now }');
      const series = await seriesOf(title);
      return series.length > 0 && series.every(({ value }) => Number.isFinite(Number(value[1])));
    });

  const { items } = (await twin.query('{ cluster { findings(minSeverity: CRITICAL) { items { kind } } } }')).cluster
    .findings;
  expect(items).toEqual([{ kind: 'OUTAGE' }]);
  const critical = async (namespace: string) => (await seriesOf('Critical findings', namespace))[0].value[1];
  await expect
    .poll(async () => [await critical('shop'), await critical('bank')], { timeout: 60_000 })
    .toEqual(['1', '0']);

  const choices = dashboard.templating.list.slice(1).map(({ query }: any) => {
    const [, series, label] = /^label_values\((.*), (\w+)\)$/.exec(query)!;
    return ask(`label/${label}/values`, { 'match[]': filled(series!) });
  });
  expect(await Promise.all(choices)).toEqual([['prod'], ['shop']]);

  await twin.stop();
  await expect.poll(() => seriesOf('Critical findings'), { timeout: 60_000 }).toEqual([]);
});
