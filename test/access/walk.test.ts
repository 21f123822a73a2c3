import { describe, expect, test } from 'vitest';
import { linesOf } from '../support/history.js';
import { EVERY_FIELD, walkOf } from '../support/schema-walk.js';
import { clusterOf, marksIn, teamIn, withNeighbours } from './support.js';

test('every field declares its scope', () => {
  expect(EVERY_FIELD.length).toBeGreaterThan(300);
  expect(EVERY_FIELD.filter(({ field }) => !field.extensions.reach).map(({ id }) => id)).toEqual([]);
});

test('the walk selects every field', () => {
  const { selected } = walkOf({ namespace: 'a', workload: 'a', pod: 'a', node: 'a' });
  expect(EVERY_FIELD.map(({ id }) => id).filter((id) => !selected.has(id))).toEqual([]);
});

const OWN = `query ($namespace: String!, $at: At) { cluster(at: $at) {
  pods(namespace: $namespace, first: 1000) { items { name health workload { name ready } node { requested { memoryBytes } } } }
  diagnoses(namespace: $namespace) { items { subject { kind name } verdict since suspects { edit { sequence } } } }
  findings(namespace: $namespace, since: {sequence: 1}) { items { id severity openedAt resolvedAt } }
  evictionCascades(namespace: $namespace) { items {
    cause depth culprit { requests { memoryBytes } priority } evictions { sequence depth needless memoryBytes recoveredAt }
  } }
  edits(filter: {namespace: $namespace}) { totalCount items { summary } }
  changes(filter: {namespace: $namespace}) { totalCount }
  resilience(namespace: $namespace) { workload { name } domain readyAfter recovers }
} }`;

describe.each([
  ['memory-pressure', 'shop', ['leaky', 'log-shipper']],
  ['preemption-chain', 'ml', ['inference']],
  ['rolling-drain', 'shop', ['catalog']],
])('%s, as the team in %s beside %s', async (recording, namespace, apps) => {
  const cluster = await clusterOf(withNeighbours(linesOf(recording), apps));
  const [team, operator] = [await cluster.as(teamIn(namespace)), await cluster.as()];
  const { cluster: found } = await team.query(`{ cluster { sequence
    pods { items { name nodeName workload { kind name } } }
    findings(since: {sequence: 1}) { items { id } } evictionCascades { items { id } } } }`);
  const pod = found.pods.items.find(({ nodeName, workload }: any) => nodeName && workload?.kind === 'Deployment');
  const { queries, subscriptions } = walkOf({
    namespace,
    pod: pod.name,
    node: pod.nodeName,
    workload: pod.workload.name,
    findingId: found.findings.items[0]?.id,
    cascadeId: found.evictionCascades.items[0]?.id,
  });

  test('no field shows a name of the neighbour, which the operator does see', async () => {
    for (const query of [...queries, ...subscriptions]) {
      const responses = await team.events(query);
      const codes = responses.flatMap(({ errors = [] }) => errors.map((error: any) => error.extensions.code));
      const unanswered = codes.filter((code) => code !== 'FORBIDDEN' && code !== 'BAD_USER_INPUT');
      expect([marksIn(JSON.stringify(responses)), unanswered], query.slice(0, 120)).toEqual([[], []]);
    }
    const pastPods = queries.find((query) => query.startsWith('{ cluster { pastPods'))!;
    expect(marksIn(JSON.stringify(await operator.query(pastPods)))).not.toEqual([]);
  });

  test("the operator's cursor does not lead into the operator's list", async () => {
    const query = `query ($first: Int!, $after: String) { cluster {
      pastPods(first: $first, after: $after) { items { namespace name } pageInfo { endCursor } } } }`;
    const after = (await operator.query(query, { first: 1 })).cluster.pastPods.pageInfo.endCursor;
    expect(marksIn(JSON.stringify(await team.query(query, { first: 1000, after })))).toEqual([]);
    expect(marksIn(JSON.stringify(await operator.query(query, { first: 1000, after })))).not.toEqual([]);
  });

  test.each([0.4, 0.7, 1])('at %s of the log, its own answers are those that the operator gets', async (share) => {
    const variables = { namespace, at: { sequence: Math.round(found.sequence * share) } };
    expect(await team.query(OWN, variables)).toEqual(await operator.query(OWN, variables));
  });
});
