// Checks `twin import` against dumps from real clusters, which belong to other projects and are not kept here.
//   npm run compile && node scripts/check-dumps.mjs FOLDER
// FOLDER holds the sets that docs/architecture.md lists under "Building and testing".
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node scripts/check-dumps.mjs FOLDER');
  process.exit(2);
}
const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'twin-dumps-'));
const twin = (...words) => execFileSync(process.execPath, [main, ...words], { encoding: 'utf8', maxBuffer: 2 ** 28 });

function countsBy(items, keyOf) {
  const counts = {};
  for (const item of items) counts[keyOf(item)] = (counts[keyOf(item)] ?? 0) + 1;
  return Object.values(counts).sort((a, b) => b - a);
}

const CHECKS = {
  'openshift-3.7'(ask) {
    const { nodes, pods, findings, rebalancePlan } = ask(`
      nodes { totalCount }
      pods { totalCount }
      findings(kinds: [ANTI_AFFINITY_VIOLATED]) { items { subject { name } affected { namespace name } } }
      rebalancePlan(options: { goals: [RULES] }) { moves { pod { name } from to } }`);
    assert.deepEqual([nodes.totalCount, pods.totalCount], [10, 90]);
    const infra = ask('nodes(selector: "type=infra") { items { name utilization { memory } } }').nodes.items;
    const percentages = infra.map(({ utilization }) => Math.floor(utilization.memory * 100));
    assert.deepEqual(percentages.sort().reverse(), [91, 83, 79]);
    const crowded = 'ip-172-31-28-26.eu-west-1.compute.internal';
    assert.deepEqual(
      findings.items.map(({ subject, affected }) => [
        subject.name,
        affected.map((pod) => `${pod.namespace}/${pod.name.slice(0, 9)}`).sort(),
      ]),
      [[crowded, ['rhmap-core/mongodb-1', 'rhmap-core/mongodb-2', 'rhmap-core/mongodb-3']]],
    );
    const others = infra.map(({ name }) => name).filter((name) => name !== crowded);
    assert.deepEqual(rebalancePlan.moves.map(({ to }) => to).sort(), others.sort());
  },
  'sbctl-bundle'(ask) {
    const { nodes, pods, findings } = ask(`
      nodes { totalCount }
      pods { items { nodeName } }
      findings(kinds: [CONCENTRATED]) { items { subject { kind } summary } }`);
    assert.equal(nodes.totalCount, 3);
    assert.deepEqual(
      countsBy(pods.items, (pod) => pod.nodeName),
      [36, 11, 11],
    );
    const concentrated = findings.items.filter(({ subject }) => subject.kind === 'Deployment');
    assert.equal(concentrated.length, 7);
    for (const { summary } of concentrated) assert.match(summary, /troubleshoot-demo-001/);
  },
  'insights-openshift'(ask) {
    const { nodes, pods } = ask('nodes { items { zone } } pods { totalCount }');
    assert.deepEqual(
      countsBy(nodes.items, (node) => node.zone),
      [4, 2],
    );
    assert.equal(pods.totalCount, 2);
  },
  'troubleshoot-pods'(ask) {
    const statuses = Object.fromEntries(
      ask('pods { items { name status } }').pods.items.map((pod) => [pod.name, pod.status]),
    );
    assert.equal(Object.keys(statuses).length, 7);
    assert.deepEqual(
      [statuses['oom-kill-job3-gbb89'], statuses['init-demo'], statuses['init-demo2']],
      ['OOMKilled', 'CrashLoopBackOff', 'Init:RunContainerError'],
    );
  },
};

try {
  for (const [name, check] of Object.entries(CHECKS)) {
    const data = join(scratch, name);
    twin('import', join(folder, name), '--data', data);
    check((fields) => JSON.parse(twin('query', `{ cluster { ${fields} } }`, '--data', data)).data.cluster);
    console.log(`ok ${name}`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
