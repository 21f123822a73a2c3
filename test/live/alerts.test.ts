import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Lab, startLab } from '../support/lab/index.js';
import { programOnPath } from '../support/programs.js';
import { startReceiver } from '../support/receiver.js';
import { dataFolderOf, runTwin, type Server, scratchFolder, startTwin } from '../support/twin.js';
import { freePorts, until } from '../support/waiting.js';

const SECRET = `whsec_${Buffer.alloc(32, 'live').toString('base64')}`;
const LONG_MS = 400_000;
/** Alertmanager must resolve alerts although the twin's clock is 5 s ahead of its own. */
const FAST_CLOCK = `--import=data:text/javascript,${encodeURIComponent('const { now } = Date; Date.now = () => now() + 5000;')}`;

let lab: Lab;
beforeAll(async () => {
  lab = await startLab();
  for (const name of ['node-1', 'node-2', 'node-3']) await lab.nodes.add(name);
  await lab.namespace('shop');
  await lab.workload('daemonsets', 'shop', 'agent', undefined);
  await lab.settled('shop', 'agent', 3);
});
afterAll(() => lab?.stop());

/** Clustering is off, and it tells `notified` of all but the watchdog. */
async function startAlertmanager(notified: string) {
  const folder = scratchFolder();
  const [port] = await freePorts(1);
  const config = {
    route: {
      receiver: 'hook',
      group_by: ['...'],
      group_wait: '0s',
      group_interval: '1s',
      routes: [{ matchers: ['alertname="TwinWatchdog"'], receiver: 'nobody' }],
    },
    receivers: [{ name: 'nobody' }, { name: 'hook', webhook_configs: [{ url: notified, send_resolved: true }] }],
  };
  writeFileSync(join(folder, 'config.yaml'), JSON.stringify(config));
  const flags = [
    `--config.file=${folder}/config.yaml`,
    `--storage.path=${folder}`,
    `--web.listen-address=127.0.0.1:${port}`,
    '--cluster.listen-address=',
  ];
  const child = spawn(programOnPath(['prometheus-alertmanager', 'alertmanager'], 'prometheus-alertmanager'), flags, {
    stdio: 'ignore',
  });
  const ended = once(child, 'close');
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  const url = `http://127.0.0.1:${port}`;
  await until('Alertmanager', () =>
    fetch(`${url}/-/ready`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  const active = async (alertname: string) =>
    ((await (await fetch(`${url}/api/v2/alerts`)).json()) as any[]).filter(
      ({ labels }) => labels.alertname === alertname,
    );
  return { url, active };
}

async function serve(data: string, config: object, ...flags: string[]): Promise<Server> {
  const file = join(scratchFolder(), 'twin.yaml');
  writeFileSync(file, JSON.stringify(config));
  const twin = await startTwin(['serve', '--data', data, '--kubeconfig', lab.kubeconfig, '--config', file, ...flags], {
    env: { TWIN_WEBHOOK_SECRET: SECRET, NODE_OPTIONS: FAST_CLOCK },
  });
  onTestFinished(async () => void (await twin.stop()));
  await until('the twin to catch up', async () => (await fetch(`${twin.url}/readyz`)).ok);
  return twin;
}

test('a frozen node raises an alert in Alertmanager, which resolves when the node returns', async () => {
  const notified = await startReceiver();
  onTestFinished(notified.close);
  const manager = await startAlertmanager(notified.url);
  const alerts = {
    receivers: [
      {
        name: 'all',
        type: 'alertmanager',
        url: manager.url,
        labels: { via: 'route' },
        routes: [{ minSeverity: 'INFO' }],
      },
    ],
  };
  const twin = await serve(
    await dataFolderOf('stuck-terminating'),
    { thresholds: { nodeLostSeconds: 10 }, alerts },
    '--alertmanager',
    manager.url,
  );
  await until('the watchdog', async () =>
    (await manager.active('TwinWatchdog')).some(({ labels }) => labels.cluster === 'lab'),
  );
  // The imported cluster has a lost node too, but that is the past.
  expect(await manager.active('TwinNodeLost')).toEqual([]);

  await lab.nodes.freeze('node-2');
  const states = async () =>
    (await manager.active('TwinNodeLost'))
      .map(({ labels }) => `${labels.via ?? 'flag'} ${labels.severity}`)
      .sort()
      .join();
  await until('the first stage', async () => (await states()) === 'route info', LONG_MS);
  await until('the warning to take its place', async () => (await states()) === 'flag warning,route warning', LONG_MS);
  const [alert] = await manager.active('TwinNodeLost');
  expect(alert).toMatchObject({
    labels: { cluster: 'lab', node: 'node-2' },
    annotations: { summary: expect.stringContaining('node-2'), remedy: expect.stringContaining('kubectl') },
  });
  const link = new URL(alert.generatorURL);
  const linked = await twin.query(
    'query ($at: SafeInt!, $id: ID!) { cluster(name: "lab", at: {sequence: $at}) { finding(id: $id) { kind severity resolvedAt } } }',
    { at: Number(link.searchParams.get('at')), id: link.searchParams.get('finding') },
  );
  expect([link.origin, linked.cluster.finding]).toEqual([
    twin.url,
    { kind: 'NODE_LOST', severity: 'WARNING', resolvedAt: null },
  ]);

  const toldOf = (status: string) =>
    notified.requests
      .flatMap(({ json }) => json.alerts)
      .some((each) => each.status === status && each.fingerprint === alert.fingerprint);
  await until('Alertmanager to notify', () => toldOf('firing'));
  const metrics = await (await fetch(`${twin.url}/metrics`)).text();
  const rules = readFileSync(new URL('../../deploy/prometheus-rules.yaml', import.meta.url), 'utf8');
  for (const name of rules.match(/\btwin_\w+/g)!) expect(metrics).toMatch(new RegExp(`^${name}[{ ]`, 'm'));

  await lab.nodes.thaw('node-2');
  await until('the resolution', async () => (await states()) === '' && toldOf('resolved'), LONG_MS);
  expect(await manager.active('TwinWatchdog')).not.toEqual([]);

  expect((await runTwin(['alerts', 'test', '--alertmanager', manager.url])).status).toBe(0);
  expect(await manager.active('TwinTest')).toHaveLength(1);
});

test('a webhook that was down through a kill and a rebuild of the twin gets every alert, signed', async () => {
  const data = scratchFolder();
  const [port] = await freePorts(1);
  const flags = ['--webhook', `http://127.0.0.1:${port}/hook`];
  const outages = async (twin: Server) =>
    (
      await twin.query(
        '{ cluster { findings(since: {sequence: 1}, kinds: [OUTAGE], minSeverity: WARNING) { items { id } } } }',
      )
    ).cluster.findings.items.map(({ id }: any) => id);
  const queued = async (twin: Server) =>
    Number(/^twin_alerts_pending\S* (\d+)/m.exec(await (await fetch(`${twin.url}/metrics`)).text())?.[1]);
  const cordon = async (unschedulable: boolean) => {
    for (const name of ['node-1', 'node-2', 'node-3'])
      await lab.kube.patch(`/api/v1/nodes/${name}`, { spec: { unschedulable } });
  };
  const takeDown = async (app: string) => {
    await cordon(true);
    await lab.kubectl('delete', 'pods', '-n', 'shop', '-l', `app=${app}`, '--wait=false');
  };
  for (const app of ['cart', 'search']) await lab.workload('deployments', 'shop', app, 2);
  for (const app of ['cart', 'search']) await lab.settled('shop', app, 2);

  const first = await serve(data, {}, ...flags);
  await takeDown('cart');
  await until('the first alert', async () => (await outages(first)).length === 1 && (await queued(first)) > 0);
  await first.stop('SIGKILL');
  expect((await runTwin(['rebuild', '--data', data])).status).toBe(0);

  const second = await serve(data, {}, ...flags);
  await takeDown('search');
  await until('the second alert', async () => (await outages(second)).length === 2 && (await queued(second)) > 1);
  await cordon(false);
  for (const app of ['cart', 'search']) await lab.settled('shop', app, 2);

  const hook = await startReceiver(undefined, port);
  onTestFinished(hook.close);
  const ids = await outages(second);
  const story = (id: string) =>
    hook
      .alerts()
      .filter((alert) => alert.id === id)
      .map(({ status }) => status);
  await until('both to resolve', () => ids.every((id: string) => story(id).includes('resolved')));
  expect(ids.map(story)).toEqual([
    ['firing', 'resolved'],
    ['firing', 'resolved'],
  ]);
  for (const { body, headers } of hook.requests)
    expect(new Webhook(SECRET).verify(body, headers as any)).toEqual(JSON.parse(body));
  expect(first.output.stderr + second.output.stderr).not.toMatch(new RegExp(`:${port}/hook|${SECRET.slice(6, 30)}`));
});
