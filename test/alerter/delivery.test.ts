import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { type AlertSettings, startAlerter } from '../../services/alerter/index.js';
import type { RecordedHistory } from '../../services/projector/index.js';
import { atTime } from '../support/history.js';
import { type Reply, startReceiver } from '../support/receiver.js';
import { Script } from '../support/script/index.js';
import { scratchFolder } from '../support/twin.js';
import { freePorts, until } from '../support/waiting.js';
import { alertsConfig, lostNode, START_MS } from './incidents.js';

const SECRET = `whsec_${Buffer.alloc(32, 'first').toString('base64')}`;
const HASTE = 200;

let incident: RecordedHistory;
let dataDirectory: string;
let logged: string[];

beforeAll(async () => {
  incident = await lostNode().history({ cluster: 'prod' });
});
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date'] });
  dataDirectory = scratchFolder();
  logged = [];
});
afterEach(() => {
  vi.useRealTimers();
});

const goTo = (second: number) => vi.setSystemTime(START_MS + second * 1000);

async function receiver(reply?: (attempt: number) => Reply, port?: number) {
  const started = await startReceiver(reply, port);
  onTestFinished(started.close);
  return started;
}

/** The wall clock stands at this second of the script, and the log ends there. */
function alerterAt(
  second: number,
  settings: AlertSettings,
  head = () => atTime(incident, Date.now()),
  others: any[] = [],
) {
  goTo(second);
  const log = (fields: object, message: string) => logged.push(JSON.stringify({ ...fields, message }));
  const clusters = () => [{ name: 'prod', head }, ...others];
  const alerter = startAlerter({
    settings,
    dataDirectory,
    consoleUrl: 'http://127.0.0.1:4000',
    logger: { info: log, warn: log },
    clusters,
    haste: HASTE,
  });
  onTestFinished(alerter.stop);
  return { ...alerter, counts: () => alerter.deliveries()[0]! };
}

test('a webhook that was down through a restart gets every alert, in order and signed', async () => {
  const [port] = await freePorts(1);
  const settings = { webhook: [`http://127.0.0.1:${port}/hook`], webhookSecret: SECRET };
  const first = alerterAt(300, settings);
  await until('a failed attempt', () => first.counts().failed > 0);
  await first.stop();

  const second = alerterAt(700, settings);
  const hook = await receiver(undefined, port);
  await until('an empty queue', () => second.counts().pending === 0);
  const [opened, closed, ...rest] = hook.alerts();
  expect(opened).toMatchObject({
    status: 'firing',
    kind: 'NODE_LOST',
    subject: { name: 'a' },
    affected: [{ name: 'web' }],
    resolvedAt: null,
  });
  expect(opened.remedy).toContain('kubectl');
  expect(closed).toMatchObject({ id: opened.id, status: 'resolved', resolvedAt: '2026-01-01T00:10:00.000Z' });
  expect(rest).toEqual([]);
  for (const { body, headers } of hook.requests)
    expect(new Webhook(SECRET).verify(body, headers as any)).toEqual(JSON.parse(body));
});

test('a retry has the same id and body, also after a restart and with more in the queue', async () => {
  let status = 503;
  const hook = await receiver(() => status);
  const first = alerterAt(300, { webhook: [hook.url] });
  await until('two attempts', () => hook.requests.length >= 2);
  await first.stop();
  status = 200;
  const second = alerterAt(700, { webhook: [hook.url] });
  await until('an empty queue', () => second.counts().pending === 0);
  const tries = hook.requests.slice(0, -1);
  expect(new Set(tries.map(({ headers, body }) => `${headers['webhook-id']} ${body}`)).size).toBe(1);
  expect(tries.at(-1)!.headers['webhook-signature']).not.toBe(tries[0]!.headers['webhook-signature']);
  expect(hook.requests.at(-1)!.headers['webhook-id']).not.toBe(tries[0]!.headers['webhook-id']);
});

test('without a secret, one is made and kept private', async () => {
  const hook = await receiver();
  alerterAt(300, { webhook: [hook.url] });
  const { body, headers } = await until('a message', () => hook.requests[0]);
  const secret = readFileSync(join(dataDirectory, 'webhook-secret'), 'utf8').trim();
  expect(new Webhook(secret).verify(body, headers as any)).toBeTruthy();
  for (const file of ['webhook-secret', 'alerts.sqlite'])
    expect(statSync(join(dataDirectory, file)).mode & 0o077).toBe(0);
  expect(logged.join()).not.toContain(secret);
});

test('while secrets are rotated, either one verifies', async () => {
  const next = `whsec_${Buffer.alloc(32, 'next').toString('base64')}`;
  const webhookSecretFile = join(dataDirectory, 'secrets');
  writeFileSync(webhookSecretFile, `\ufeff${SECRET}\r\n${next}\r\n`, 'utf16le');
  const hook = await receiver();
  alerterAt(300, { webhook: [hook.url], webhookSecretFile });
  const { body, headers } = await until('a message', () => hook.requests[0]);
  for (const secret of [SECRET, next]) expect(new Webhook(secret).verify(body, headers as any)).toBeTruthy();
});

test('a receiver that never answers delays no other', async () => {
  const [dead, alive] = [await receiver(() => 'hang'), await receiver()];
  const alerter = alerterAt(300, { webhook: [dead.url, alive.url] });
  await until('the alert', () => alive.alerts().length === 1 && dead.requests.length === 1);
  goTo(700);
  await until('its end', () => alive.alerts().length === 2);
  expect(alerter.counts()).toMatchObject({ delivered: 0, failed: 0, pending: 2 });
});

test('a redirect is a failure, and is not followed', async () => {
  const elsewhere = await receiver();
  const hook = await receiver((attempt) => (attempt === 1 ? [307, { location: elsewhere.url }] : 200));
  const alerter = alerterAt(300, { webhook: [hook.url] });
  await until('delivery', () => alerter.counts().delivered === 1);
  expect([alerter.counts().failed, elsewhere.requests.length]).toEqual([1, 0]);
});

test('Retry-After is honoured', async () => {
  const hook = await receiver((attempt) => (attempt === 1 ? [429, { 'retry-after': '100' }] : 200));
  alerterAt(300, { slack: [hook.url] });
  await until('the retry', () => hook.requests.length === 2);
  expect(hook.requests[1]!.atMs - hook.requests[0]!.atMs).toBeGreaterThan(90_000 / HASTE);
});

test('410 switches a receiver off, and keeps its queue', async () => {
  const [gone, witness] = [await receiver(() => 410), await receiver(() => 500)];
  const alerter = alerterAt(300, { webhook: [gone.url, witness.url] });
  await until('several retries elsewhere', () => witness.requests.length > 8);
  expect([gone.requests.length, alerter.counts().pending]).toEqual([1, 1]);
});

test('a message that is refused as malformed is dropped in the end, and frees the queue', async () => {
  const hook = await receiver((attempt) => (attempt <= 20 ? 400 : 200));
  const alerter = alerterAt(300, { webhook: [hook.url] });
  goTo(700);
  await until('the next message', () => alerter.counts().delivered === 1);
  expect(alerter.counts()).toMatchObject({ dropped: 1, pending: 0 });
});

test('a storm travels in few messages, and loses nothing', async () => {
  const script = new Script();
  const nodes = Array.from({ length: 120 }, (_, index) => script.node(`node-${index}`));
  script.wait(10);
  for (const node of nodes.slice(1)) node.unreachable();
  const storm = await script.wait(300).history({ cluster: 'prod' });
  const [hook, slack] = [await receiver(), await receiver()];
  const alerter = alerterAt(300, { webhook: [hook.url], slack: [slack.url] }, () => atTime(storm, Date.now()));
  await until('empty queues', () => alerter.deliveries().every(({ pending }) => pending === 0));
  expect(new Set(hook.alerts().map(({ subject }) => subject.name)).size).toBe(119);
  expect([hook.requests.length, slack.requests.length]).toEqual([3, 1]);
});

test('Alertmanager gets the watchdog and each firing alert again, with fresh words under the same labels', async () => {
  const manager = await receiver();
  alerterAt(300, { alertmanager: [`${manager.url.replace('//', '//twin:p%40ss@')}/prefix/`] });
  const first = (await until('the alert', () => manager.requests[0])).json[0];
  goTo(500);
  const [watchdog, again] = (
    await until('a heartbeat', () =>
      manager.requests.find(({ json }) => json[1] && json[1].annotations.summary !== first.annotations.summary),
    )
  ).json;
  expect(watchdog.labels).toMatchObject({ alertname: 'TwinWatchdog', cluster: 'prod' });
  expect(again.labels).toEqual(first.labels);
  expect(manager.requests[0]).toMatchObject({
    path: '/prefix/api/v2/alerts',
    headers: { authorization: `Basic ${btoa('twin:p@ss')}` },
  });
});

test('the watchdog is silent while findings cannot be read', async () => {
  const manager = await receiver();
  let reads = 0;
  let isDamaged = true;
  const alerter = alerterAt(0, { alertmanager: [manager.url] }, () => {
    reads++;
    if (isDamaged) throw new Error('damaged');
    return atTime(incident, Date.now());
  });
  await until('many polls', () => reads > 50);
  expect(alerter.counts().watchdogMs).toBe(0);
  isDamaged = false;
  await until('the watchdog', () => alerter.counts().watchdogMs);
  expect(logged.filter((line) => line.includes('damaged'))).toHaveLength(1);
});

test('a failing cluster loses its own watchdog, and neither its alerts nor the heartbeats of another', async () => {
  const manager = await receiver();
  const other = await lostNode().history({ cluster: 'other' });
  let isDamaged = false;
  const head = () => {
    if (isDamaged) throw new Error('damaged');
    return atTime(incident, Date.now());
  };
  alerterAt(300, { alertmanager: [manager.url] }, head, [{ name: 'other', head: () => atTime(other, Date.now()) }]);
  await until('the alerts', () => manager.requests[0]);
  isDamaged = true;
  await until('the failure', () => logged.join().includes('damaged'));
  const seen = manager.requests.length;
  const { json } = await until('later heartbeats', () => manager.requests[seen + 2]);
  expect(json.map(({ labels }: any) => `${labels.alertname} ${labels.cluster}`).sort()).toEqual([
    'TwinNodeLost other',
    'TwinNodeLost prod',
    'TwinWatchdog other',
  ]);
});

test.each([3, 3600, -3600])(
  'with a clock %d s ahead of Alertmanager’s, alerts end and last by its clock',
  async (skew) => {
    const itsMs = () => Date.now() - skew * 1000;
    const manager = await receiver(() => [200, { date: new Date(itsMs()).toUTCString() }]);
    const settings = { alertmanager: [manager.url] };
    const first = alerterAt(590, settings);
    await until('delivery', () => first.counts().delivered === 1);
    await first.stop();
    const second = alerterAt(600, settings);
    await until('delivery', () => second.counts().delivered === 1 && second.counts().watchdogMs);
    const lastEndMs = (name: string) =>
      Date.parse(
        manager.requests.flatMap(({ json }) => json).findLast(({ labels }) => labels.alertname === name).endsAt,
      );
    expect(lastEndMs('TwinNodeLost')).toBeLessThanOrEqual(itsMs());
    expect(lastEndMs('TwinWatchdog') - itsMs()).toBeGreaterThan(170_000);
    expect(lastEndMs('TwinWatchdog') - itsMs()).toBeLessThanOrEqual(180_000);
  },
);

test('a finding that opened and resolved while the sender was down is sent, once', async () => {
  const hook = await receiver();
  for (const second of [30, 700, 710]) {
    const alerter = alerterAt(second, { webhook: [hook.url] });
    await until('an empty queue', () => alerter.counts().pending === 0);
    await alerter.stop();
  }
  expect(hook.alerts().map(({ status, kind }) => `${status} ${kind}`)).toEqual([
    'firing NODE_LOST',
    'resolved NODE_LOST',
  ]);
});

test('only the named replica sends to webhooks and Slack, but all send to Alertmanager', async () => {
  const { url } = await receiver();
  for (const [sender, types] of [
    ['another', ['alertmanager']],
    [hostname(), ['alertmanager', 'webhook', 'slack']],
  ] as const) {
    const alerter = alerterAt(0, {
      alerts: { sender, receivers: [] },
      alertmanager: [url],
      webhook: [url],
      slack: [url],
    });
    expect(alerter.deliveries().map(({ type }) => type)).toEqual(types);
    await alerter.stop();
  }
});

test('no address, secret or header reaches a log or an error', async () => {
  const [port] = await freePorts(1);
  const refusing = await receiver(() => 500);
  const alerter = alerterAt(300, { webhook: [`http://user:hush@127.0.0.1:${port}/hush?hush`, `${refusing.url}/hush`] });
  await until('failures', () => alerter.deliveries().every(({ failed }) => failed > 1));
  const faults = [
    { url: 'hush' },
    { url: 'ftp://hush' },
    { url: `${refusing.url}/hush\nhush` },
    { urlFile: '/hush' },
    { url: refusing.url, secret: 'hush!' },
    { url: refusing.url, headers: { key: 'hush\nhush' } },
  ];
  for (const fault of faults) {
    const start = () => alerterAt(0, { alerts: alertsConfig({ name: 'team', type: 'webhook', ...fault }) });
    expect(start).toThrow(/^Alert receiver "team": (?!.*hush)/s);
  }
  expect(logged.join()).toMatch(/ECONNREFUSED/);
  expect(logged.join()).not.toMatch(/hush|127\.0\.0\.1/);
});
