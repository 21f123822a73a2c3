import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { findingsAt, postmortemOf } from '../../services/analysis/index.js';
import { historyOfRecording, RECORDINGS, truthOf } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { historyOfAuditLog, historyWithout, snapshotOf } from './sources.js';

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
  expect(watched['What changed beforehand']).toContain('| Cordoned node node-2 | kubectl |');
  expect(audited['What changed beforehand']).toMatch(/Cordoned node node-2 \| admin/);
});

test('memory-pressure names the culprit, its priority and the pin', async () => {
  const sections = await written('memory-pressure');
  expect(sections.title).toContain('Memory pressure on worker-1 took 5 workloads down');
  expect(sections['Root cause']).toContain(truthOf('memory-pressure').episodes[0].culprit);
  expect(sections['What made it worse']).toMatch(/priority of 1000 shielded it[\s\S]*spec\.nodeName/);
  expect(sections.Timeline).toContain('shop/log-shipper: replicas 1 → 0');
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
