import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { evictionCascades, findingsAt, postmortemOf, SpreadHistory } from '../../services/analysis/index.js';
import { atTime, historyOfLines, historyOfRecording, RECORDINGS, truthOf } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { historyOfAuditLog, historyWithout, snapshotOf } from './sources.js';
import { evictForMemory } from './staging.js';

const QUIET = ['autoscaled', 'healthy'];
const SECTIONS = [
  'Summary',
  'Impact',
  'Root cause',
  'What changed beforehand',
  'Timeline',
  'What made it worse',
  'What would have prevented it',
  'Gaps in the record',
];

function sectionsOf(document: string): Record<string, string> {
  const [title = '', ...rest] = document.split(/^## /m);
  return { title, ...Object.fromEntries(rest.map((part) => [part.slice(0, part.indexOf('\n')), part])) };
}

const written = async (name: string) => sectionsOf(postmortemOf(await historyOfRecording(name)));

test.each(RECORDINGS)('%s gives a whole, short document whose records exist', async (name) => {
  const history = await historyOfRecording(name);
  const document = postmortemOf(history);
  const sections = sectionsOf(document);
  expect(sections.title!.includes('no incident found')).toBe(QUIET.includes(name));
  if (!QUIET.includes(name)) expect(Object.keys(sections).filter((each) => SECTIONS.includes(each))).toEqual(SECTIONS);
  expect(document).not.toMatch(/undefined|NaN|Infinity|\[object/);
  expect(document.split('\n').length).toBeLessThan(110);
  for (const [, record] of document.matchAll(/\| (\d+) \|$/gm))
    expect(history.at(Number(record)).position.sequence).toBe(Number(record));
});

test('rolling-drain blames the last drain, the pile-up and the missing budget, from the audit log too', async () => {
  const { app, concentratedOn, guarded } = truthOf('rolling-drain');
  const [watched, audited] = [await written('rolling-drain'), sectionsOf(postmortemOf(await historyOfAuditLog()))];
  for (const sections of [watched, audited]) {
    expect(sections.title).toMatch(new RegExp(`The drain of ${concentratedOn} took shop/${app} down for 2[01]s`));
    expect(sections['Root cause']).toContain(`All 3 pods of shop/${app} were on ${concentratedOn}`);
    expect(sections['Root cause']).toContain('Draining node-1 and node-2 had put them there');
    expect(sections.Impact).toMatch(new RegExp(`${guarded} .*at most 1 of 3 pods at once`));
    expect(sections['What would have prevented it']).toContain(`create pdb ${app}`);
  }
  expect(watched['What changed beforehand']).toContain('| Node node-2: cordoned | kubectl |');
  expect(audited['What changed beforehand']).toMatch(/Node node-2: cordoned \| admin/);
});

test('memory-pressure names the culprit, its priority and the pin', async () => {
  const sections = await written('memory-pressure');
  expect(sections.title).toContain('Memory pressure on worker-1 took 5 workloads down');
  expect(sections['Root cause']).toContain(truthOf('memory-pressure').episodes[0].culprit);
  expect(sections['What made it worse']).toMatch(/priority of 1000 shielded it[\s\S]*spec\.nodeName/);
  expect(sections.Timeline).toContain('shop/log-shipper: scaled 1 → 0');
});

test('a node that joined is among the changes', async () => {
  expect((await written('new-node'))['What changed beforehand']).toContain('Node node-new: joined');
});

test('what the record lacks is said', async () => {
  const withoutMetrics = postmortemOf(await historyWithout('memory-pressure', 'PodMetrics', 'NodeMetrics', 'Event'));
  expect(sectionsOf(withoutMetrics)['Gaps in the record']).toMatch(
    /Events were not recorded[\s\S]*Pod metrics were not/,
  );
  const snapshot = sectionsOf(
    postmortemOf(await snapshotOf('stuck-terminating', truthOf('stuck-terminating').checkpoints[2].time)),
  );
  expect(snapshot.title).toContain('The loss of node-2');
  expect(snapshot['What changed beforehand']).toContain('Unknown');
  expect(snapshot['Gaps in the record']).toContain('single snapshot');
});

test('a finding or a namespace narrows it', async () => {
  const history = await historyOfRecording('stuck-terminating');
  const idOf = (name: string) => findingsAt(history).find(({ subject }) => subject.name === name)!.id;
  const [finalizer, node] = ['backup', 'one-off'].map((name) => postmortemOf(history, { findingId: idOf(name) }));
  expect([finalizer!.includes('backup'), finalizer!.includes('loss of node-2')]).toEqual([true, false]);
  expect([node!.includes('backup'), node!.includes('The loss of node-2')]).toEqual([false, true]);
  expect(sectionsOf(postmortemOf(history, { namespace: 'scratch' })).Impact).not.toContain('billing');
  expect(() => postmortemOf(history, { findingId: 'nope' })).toThrow(/No finding has the id "nope"/);
});

test('a bad release is traced to its image and its author', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'b'], controller: { strategy: { type: 'Recreate' } } });
  script.wait(7200);
  const firstEdit = script.lines.length;
  web.rollOut();
  script.lines[firstEdit].actor = 'release-bot';
  for (const pod of web.pods) pod.delete();
  for (const node of ['a', 'b']) web.create().bind(node).crash();
  const sections = sectionsOf(postmortemOf(await script.wait(900).history()));
  expect(sections.title).toContain('A rollout took shop/web down');
  expect(sections['What changed beforehand']).toContain(
    'image registry.example/web:1 → registry.example/web:2 | release-bot',
  );
  expect(sections['Root cause']).toMatch(/CrashLoopBackOff|crash/i);
});

test('a lost node of 110 pods stays readable', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  const apps = Array.from({ length: 110 }, (_, index) => script.deployment(`app-${index}`, { on: ['a'] }));
  script.wait(60);
  a.unreachable();
  script.wait(300);
  for (const app of apps) app.pod().terminate('DeletionByTaintManager') && app.run('b');
  const document = postmortemOf(await script.wait(600).history());
  expect(document).toContain('The loss of a took 110 workloads down for up to 5m');
  expect(document.split('\n').length).toBeLessThan(110);
}, 60_000);

test('text from the cluster stays text', async () => {
  const hostile = '<img src=x> [a](http://example.com) ![b](c) **bold** `tick` a|b @everyone\n# heading\n- item _it_';
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a'] });
  script.wait(60);
  a.cordon();
  script.lines.at(-2).actor = hostile;
  web.pod().delete('EvictionByEvictionAPI');
  const next = web.create().unschedulable(hostile.replace('.com', ''));
  script.wait(600);
  next.bind('b').ready();
  const html = new MarkdownIt({ html: true, linkify: true }).render(
    postmortemOf(await script.wait(60).history({ cluster: hostile })),
  );
  expect(html.match(/&lt;img src=x&gt;/g)!.length).toBeGreaterThanOrEqual(3);
  expect(html).not.toMatch(/<(img|a|em)\b|<strong>bold|<h1>heading|<li>item|<code>tick|<td>b /);
});

test('between the drains of rolling-drain, nothing tells of the third, and the title counts what it names', async () => {
  const history = atTime(await historyOfRecording('rolling-drain'), '2026-12-25T11:43:05Z');
  const sections = sectionsOf(postmortemOf(history));
  expect(sections.title).toContain('The drains of node-1 and node-2 evicted 5 pods');
  expect(sections['Root cause']).toMatch(/drain of node-1 evicted 2 pods[\s\S]*drain of node-2 evicted 3 pods/);
  expect(evictionCascades(history).flatMap(({ nodeNames }) => nodeNames)).toEqual(['node-1', 'node-2']);
  const past = new SpreadHistory(history, { namespace: 'shop', workload: 'checkout' });
  expect(past.outages()).toEqual([]);
  expect(past.concentrations().at(-1)).toMatchObject({ domain: 'node-3' });
  expect(past.concentrations().at(-1)!.toMs).toBeUndefined();
  expect(past.points().at(-1)!.sequence).toBeLessThanOrEqual(history.position.sequence);
});

test('two episodes with two culprits name each for its own', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  const hogs = ['first', 'second'].map((name) => script.deployment(name, { on: ['a', 'b'] }));
  const names = hogs.map((hog) => hog.pod('a').name);
  for (const hog of hogs) {
    script.wait(60);
    a.pressure('Memory');
    evictForMemory(hog.pod('a'), 9000);
    hog.run('b');
    script.wait(30);
    a.pressure('Memory', false);
  }
  const { Summary } = sectionsOf(postmortemOf(await script.wait(900).history()));
  expect(Summary).toContain(`shop/${names[0]} on a at 00:01:00 and shop/${names[1]} on a at 00:02:30`);
});

test.each([
  ['down', 2],
  ['short of pods', 1],
])('a workload that is scaled to zero while %s has not recovered', async (_, crashing) => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'b'] });
  script.wait(60);
  for (const pod of web.pods.slice(0, crashing)) pod.crash();
  script.wait(1200);
  for (const pod of web.scale(0).pods) pod.delete();
  const sections = sectionsOf(postmortemOf(await script.wait(600).history()));
  expect(sections.Summary).toContain('shop/web did not recover: it was scaled to zero or deleted at 00:21:00');
  expect(sections.Summary).not.toContain('was over');
  expect(sections.Impact).toContain('until it was scaled to zero');
});

test('a namespace that is deleted beside a flapping node loses no pod to the node', async () => {
  const file = new URL('../data/cases/namespace-deleted-beside-a-flap.jsonl.gz', import.meta.url);
  const lines = gunzipSync(readFileSync(file)).toString().trim().split('\n');
  const history = await historyOfLines(lines.map((line) => JSON.parse(line)));
  expect(evictionCascades(history, { namespace: 'legacy', node: 'gen-4' })).toEqual([]);
  const document = postmortemOf(history);
  expect(document).not.toMatch(/loss of gen-4|billing down|No replacement was created/);
  expect(document).toContain('16:18:15: Namespace legacy was deleted, and with it 6 pods');
  expect(document).toContain('3 replacements for shop/cart');
  // It is an export of 0.1.0, in which only the generation shows the edit that broke payments/ledger.
  expect(document).toMatch(/payments\/ledger.*a hidden value in spec.template.spec may have changed/);
});

test('an outage that is over is traced to the edit behind it, and not to a harmless one after that', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const metadata = { name: 'settings', namespace: 'shop' };
  const settings = script.add({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { POOL: '10' } });
  const volumes = [{ name: 'settings', configMap: { name: 'settings' } }];
  const web = script.deployment('web', { on: ['a', 'b'], spec: { volumes } });
  script.wait(7200);
  settings.edit(({ data }) => Object.assign(data, { POOL: 'ten' }));
  script.lines.at(-1).actor = 'kubectl-edit';
  script.wait(30);
  web.label({ team: 'checkout' });
  script.wait(30);
  for (const pod of web.pods) pod.crash();
  script.wait(600);
  settings.edit(({ data }) => Object.assign(data, { POOL: '12' }));
  script.wait(20);
  for (const pod of web.pods) pod.ready();
  const sections = sectionsOf(postmortemOf(await script.wait(900).history()));
  expect(sections.title).toContain('took shop/web down for 10m 20s, after an edit of ConfigMap shop/settings');
  expect(sections.Summary).toContain('by kubectl-edit at 02:00:00');
  expect(sections['Root cause']).toMatch(/crash loop.*ConfigMap shop\/settings/);
  expect(sections['What changed beforehand']).toMatch(/02:00:00 \| ConfigMap shop\/settings: key POOL/);
  expect(sections['What changed beforehand']).not.toContain('checkout');
  expect(sections.Timeline).toMatch(/02:11:00 \| ConfigMap shop\/settings/);
});
