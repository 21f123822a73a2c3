import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Stage } from '../../bench/histories/stage.js';
import { recordingPath, truthOf } from '../support/history.js';
import { dataFolderOf, runTwin, scratchFolder, twinOfRecording } from '../support/twin.js';

test('cascades, their pods and their lineage are served', async () => {
  const truth = truthOf('preemption-chain');
  const twin = await twinOfRecording('preemption-chain');
  const { cluster } = await twin.query(`{ cluster {
    evictionCascades(causes: [PREEMPTION], node: "cpu-1") { totalCount items {
      id depth endedAt culprit { name } outages { subject { name } cause phases { startingSeconds } }
      evictions { time pod { name deletedAt replacedBy { name replaces { name } } } causedBy { pod { name } } }
    } }
  } }`);
  const {
    totalCount,
    items: [cascade],
  } = cluster.evictionCascades;
  expect([totalCount, cascade.depth, cascade.culprit.name]).toEqual([1, 2, truth.trigger]);
  expect(cascade.endedAt).toBe(cascade.evictions.at(-1).time);
  expect(cascade.evictions[0].pod).toEqual({
    name: truth.firstVictim,
    deletedAt: expect.any(String),
    replacedBy: { name: truth.replacement, replaces: { name: truth.firstVictim } },
  });
  expect(cascade.evictions[1].causedBy.pod.name).toBe(truth.firstVictim);
  const byId = await twin.query(
    'query ($id: ID!) { cluster { known: evictionCascade(id: $id) { depth } other: evictionCascade(id: "x") { depth } } }',
    { id: cascade.id },
  );
  expect(byId.cluster).toEqual({ known: { depth: 2 }, other: null });
});

test('a simulated cluster has a spread, and its invented pods have no past', async () => {
  const twin = await twinOfRecording('rolling-drain');
  const { cluster } = await twin.query(`{ cluster {
    workload(namespace: "shop", name: "checkout") { spread { maxShare } outages { cause } }
    whatIf(steps: [{drain: "node-1"}]) { after {
      spread(of: {namespace: "shop", workload: "checkout"}) { pods domains { name pods eligible } }
      workload(namespace: "shop", name: "checkout") { outages { cause } pods { items { replacedBy { name } } } }
    } }
  } }`);
  expect(cluster.workload).toEqual({ spread: { maxShare: 2 / 3 }, outages: [{ cause: 'DRAIN' }] });
  const { spread, workload } = cluster.whatIf.after;
  expect([spread.pods, spread.domains[0]]).toEqual([3, { name: 'node-1', pods: 0, eligible: false }]);
  expect(workload).toEqual({ outages: [], pods: { items: Array(3).fill({ replacedBy: null }) } });
});

test('twin spread shows the present and the past, and refuses what it cannot mean', async () => {
  const spread = async (...words: string[]) => runTwin(['spread', '-n', 'shop', '--data', folder, ...words]);
  const folder = await dataFolderOf('rolling-drain');
  const piledUp = truthOf('rolling-drain').checkpoints[3].time;
  expect((await spread('deploy/checkout', '--at', piledUp)).stdout).toMatch(
    /node-3 +3 +3 +yes\n\n3 pods, 3 ready\. Skew 3/,
  );
  expect((await spread('svc/checkout', '--history')).stdout).toMatch(
    /0\/0\/3 +2 +DRAIN[\s\S]*Concentration: .*node-3.*\nOutage: .*20s/,
  );
  expect(await spread('deploy/nope')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('deployment/checkout'),
  });
  expect((await spread('checkout', '-l', 'app=checkout')).status).toBe(2);
}, 120_000);

test('twin cascades and twin postmortem answer straight from a recording', async () => {
  const path = recordingPath('memory-pressure');
  const [episode] = truthOf('memory-pressure').episodes;
  const [cascade] = JSON.parse((await runTwin(['cascades', path, '--cause', 'memory-pressure', '-o', 'json'])).stdout);
  expect(cascade.evictions.map(({ pod }: any) => `${pod.namespace}/${pod.name}`)).toEqual(
    episode.evicted.map(({ pod }: any) => pod),
  );
  expect((await runTwin(['cascades', path])).stdout).toMatch(/shop\/thumbnailer-\S+ +worker-1 +20\.2Mi +yes/);
  expect((await runTwin(['postmortem', path])).stdout).toMatch(/^# Postmortem: Memory pressure on worker-1/);
}, 120_000);

test('on a large cluster, the history tells an empty node from one that is not there', async () => {
  const stage = new Stage();
  const nodes = stage.nodes(30);
  const { set } = stage.deployment('web', 2);
  const [first] = [stage.oldPod(set, 0), stage.oldPod(set, 1)];
  stage.wait(60);
  stage.write('DELETED', first);
  stage.write('DELETED', nodes[0], 60_000);
  stage.wait(60);
  stage.nodes(1, undefined, 30);
  stage.wait(60);
  stage.oldPod(set, 30, { creationTimestamp: stage.stamp });
  const file = join(scratchFolder(), 'events.jsonl');
  writeFileSync(file, stage.lines.join('\n'));
  const data = scratchFolder();
  await runTwin(['import', file, '--data', data]);
  const history = async (...words: string[]) =>
    (await runTwin(['spread', 'deploy/web', '-n', 'shop', '--history', '--data', data, ...words])).stdout;

  const shown = await history();
  expect(shown).toContain('PODS is node-0/node-1/node-30');
  expect(shown.match(/[\d-]\/[\d-]\/[\d-]/g)).toEqual(['1/1/-', '0/1/-', '-/1/-', '-/1/0', '-/1/1']);
  const { points } = JSON.parse(await history('-o', 'json'));
  expect(points.map(({ spread }: any) => spread.domains.length)).toEqual([30, 30, 29, 30, 30]);
});
