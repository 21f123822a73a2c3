import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  desiredOf,
  findWorkload,
  MemoryState,
  modelOf,
  podsOf,
  replicaGroupOf,
  requireWorkload,
  workloadOf,
  workloadsOf,
} from '../../services/kube/index.js';

function model(kind: string, name: string, owner?: string, spec = {}, labels = {}): any {
  const [ownerKind, ownerName] = owner?.split('/') ?? [];
  const ownerReferences = owner ? [{ kind: ownerKind, name: ownerName, controller: true }] : [];
  return modelOf(
    { kind, metadata: { name, namespace: 'shop', labels, ownerReferences }, spec },
    { sequence: 1, timeMs: 1 },
  );
}

function stateOf(...models: any[]) {
  const state = new MemoryState();
  for (const each of models) state.put(each);
  return state;
}

const ref = (kind: string, name: string) => ({ kind, namespace: 'shop', name });
const webPod = model('Pod', 'web-abc-1', 'ReplicaSet/web-abc', {}, { 'pod-template-hash': 'abc' });

test('a fork reads like a plain map, and changes neither its base nor a list already handed out', () => {
  const edits = fc.array(fc.record({ pod: fc.nat(40), node: fc.nat(2), read: fc.nat(20) }), {
    size: 'max',
    maxLength: 120,
  });
  fc.assert(
    fc.property(edits, edits, (first, second) => {
      const expected = new Map<string, string>();
      const names = (pods: readonly any[]) => pods.map(({ name }) => name);
      const onNode = () => [...expected].flatMap(([name, node]) => (node === 'node-1' ? name : [])).sort();
      const handedOut: [readonly any[], string[]][] = [];
      const play = (state: MemoryState, steps: typeof first) => {
        for (const { pod, node, read } of steps) {
          const version = model('Pod', `pod-${pod}`, undefined, { nodeName: `node-${node}` });
          if (node === 0) state.remove(version);
          else state.put(version);
          expected.set(version.name, version.nodeName);
          if (read === 0) handedOut.push([state.podsOn('node-1'), onNode()]);
        }
        handedOut.push([state.podsOn('node-1'), onNode()]);
        return state;
      };
      const base = play(new MemoryState(), first);
      const inBase = onNode();
      play(new MemoryState(base), second);
      expect(names(base.podsOn('node-1'))).toEqual(inBase);
      for (const [pods, then] of handedOut) expect(names(pods)).toEqual(then);
    }),
    { seed: 1 },
  );
});

test('a Deployment that is only named is still the workload', () => {
  const state = stateOf(webPod);
  expect(workloadOf(state, webPod)).toEqual(ref('Deployment', 'web'));
  expect(podsOf(state, requireWorkload(state, 'shop', 'deploy/web'))).toEqual([webPod]);
  expect(desiredOf(state, ref('Deployment', 'web'))).toBeUndefined();
});

test('an orphaned ReplicaSet is its own workload', () => {
  const state = stateOf(webPod, model('ReplicaSet', 'web-abc'));
  expect(workloadsOf(state)).toEqual([ref('ReplicaSet', 'web-abc')]);
  expect(podsOf(state, ref('Deployment', 'web'))).toEqual([]);
});

test("under an operator's resource, each Deployment and StatefulSet is its own replica group", () => {
  const broker = model('Pod', 'broker-0', 'StatefulSet/broker');
  const state = stateOf(
    webPod,
    broker,
    model('ReplicaSet', 'web-abc', 'Deployment/web'),
    model('Deployment', 'web', 'Kafka/main', { replicas: 2 }),
    model('StatefulSet', 'broker', 'Kafka/main', { replicas: 3 }),
  );
  expect(workloadsOf(state)).toEqual([ref('Kafka', 'main')]);
  expect(replicaGroupOf(state, webPod)).toEqual(ref('Deployment', 'web'));
  expect(podsOf(state, findWorkload(state, 'shop', 'kafka/main')!)).toEqual([broker, webPod]);
  expect(desiredOf(state, ref('Kafka', 'main'))).toBe(5);
});

test('an ambiguous or unknown name says what would be right', () => {
  const state = stateOf(model('Deployment', 'db'), model('StatefulSet', 'db'));
  expect(() => findWorkload(state, 'shop', 'db')).toThrow('deployment/db, statefulset/db');
  expect(() => requireWorkload(state, 'shop', 'sts/bd')).toThrow('It has deployment/db, statefulset/db.');
});

test('owners that form a loop end the walk', () => {
  const state = stateOf(
    webPod,
    model('ReplicaSet', 'web-abc', 'Deployment/web'),
    model('Deployment', 'web', 'ReplicaSet/web-abc'),
  );
  expect(podsOf(state, workloadOf(state, webPod)!)).toEqual([webPod]);
});
