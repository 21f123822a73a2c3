import { expect, test } from 'vitest';
import { historyOfLog, linesOf, logOfLines, truthOf } from '../support/history.js';
import { dataFolderOf, runTwin, twinOfLog } from '../support/twin.js';
import { exportOf } from './support.js';

const EDITS = `query ($after: String, $filter: ChangeFilter) { cluster { edits(first: 40, after: $after, filter: $filter) {
  totalCount pageInfo { endCursor hasNextPage }
  items { sequence type summary actor subject { kind group namespace name } fields { path from to hidden } } } } }`;

const log = await logOfLines(linesOf('everyday'));
const twin = await twinOfLog(log);
const edits: any[] = [];
for (let after: string | undefined, more = true; more; ) {
  const { items, pageInfo } = (await twin.query(EDITS, { after })).cluster.edits;
  edits.push(...items);
  [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
}
const cases: any[] = truthOf('everyday').cases;

test.each(cases.filter(({ causes }) => causes.length > 0))(
  '$fault has its cause among the edits',
  ({ fault, causes, namespace, actor }) => {
    const found = edits.filter(
      ({ subject }) =>
        causes.includes(`${subject.kind}/${subject.name}`) && (subject.namespace ?? namespace) === namespace,
    );
    expect(found).not.toEqual([]);
    // kubectl did it, but a scale to zero leaves no entry in managedFields: the recording does not show who.
    if (actor === null || fault === 'scaled-to-zero') expect(found.map((edit) => edit.actor)).toEqual([null]);
    else if (actor) expect(found.map((edit) => edit.actor)).toContain(actor);
  },
);

test("no edit is a controller's answer, and a deleted namespace is one", () => {
  const kinds = [
    'ConfigMap',
    'CronJob',
    'Database',
    'Deployment',
    'Namespace',
    'Node',
    'ResourceQuota',
    'Service',
    'StatefulSet',
    'ValidatingWebhookConfiguration',
  ];
  expect([...new Set(edits.map(({ subject }) => subject.kind))].sort()).toEqual(kinds);
  expect(edits.filter(({ actor }) => /^kube-|kubelet|operator/.test(actor))).toEqual([]);
  expect(edits.filter(({ type }) => type === 'DELETED').map(({ subject }) => subject.name)).toEqual([
    'uploads-config',
    'team-7',
  ]);
});

test('pages hold every edit once, newest first, and a filter takes the spellings of kubectl', async () => {
  const sequences = edits.map(({ sequence }) => sequence);
  expect(sequences).toEqual([...new Set(sequences)].sort((a, b) => b - a));
  expect((await twin.query(EDITS)).cluster.edits.totalCount).toBe(edits.length);
  const { items } = (await twin.query(EDITS, { filter: { kinds: ['databases.example.com'] } })).cluster.edits;
  expect(items[0]).toMatchObject({
    subject: { kind: 'Database', group: 'example.com' },
    fields: [{ path: 'spec.replicas', from: 2, to: 4, hidden: false }],
  });
});

test('a hidden value shows by its path, in edits, changes and the net difference', async () => {
  const summary = 'env DATABASE_URL changed (value hidden)';
  const path = 'spec.template.spec.containers[ranker].env[DATABASE_URL].value';
  expect(edits.find((edit) => edit.summary === summary).fields).toEqual([{ path, from: null, to: null, hidden: true }]);
  const filter = 'filter: {namespace: "team-3", name: "orders-config"}';
  const { sequence } = edits.find(({ subject }) => subject.name === 'orders-config');
  const { cluster } = await twin.query(`{ cluster {
    diff(since: {sequence: ${sequence - 1}}, ${filter}) { items { summary actor } }
    changes(since: {sequence: ${sequence - 1}}, ${filter}) { items { summary actor } } } }`);
  const items = [{ summary: 'key POOL_SIZE changed (value hidden)', actor: 'kubectl-edit' }];
  expect(cluster).toEqual({ diff: { items }, changes: { items } });
});

test('coverage names the kinds that the import left out', async () => {
  const { omissions } = (await twin.query('{ cluster { coverage { omissions { kind } } } }')).cluster.coverage;
  expect(omissions).toEqual([{ kind: 'Secret' }, { kind: 'ControllerRevision' }]);
});

test('an export holds no password, and imports as the same edits', async () => {
  expect(JSON.stringify(linesOf('everyday'))).toContain('hunter2');
  const exported = exportOf(log);
  expect(JSON.stringify([exported, edits])).not.toContain('hunter2');
  expect(historyOfLog(await logOfLines(exported)).editsIn(undefined)).toEqual(historyOfLog(log).editsIn(undefined));
});

test('twin edits lists them, and twin get object warns of placeholders', async () => {
  const data = await dataFolderOf({ everyday: linesOf('everyday') });
  const { stdout } = await runTwin(['edits', '-n', 'team-8', '--kind', 'deploy', '--data', data]);
  expect(stdout).toMatch(/team-8\/quotes +kubectl +rolled back: image \S+:latst → \S+:1\n.*kubectl-set/);
  const get = (object: string) => runTwin(['get', 'object', object, '-n', 'team-3', '--data', data]);
  expect((await get('cm/orders-config')).stderr).toContain('Do not apply it');
  expect(await get('svc/orders')).toMatchObject({ status: 0, stderr: '' });
});
