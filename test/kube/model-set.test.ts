import { expect, test, vi } from 'vitest';
import { Dice } from '../../bench/histories/dice.js';
import {
  isReady,
  MemoryState,
  matches,
  modelOf,
  type Pod,
  parseSelector,
  podSetOf,
  podsMatching,
  podsOf,
  podWith,
  scopes,
  scopesOf,
} from '../../services/kube/index.js';

const WEB = { kind: 'Deployment', namespace: 'shop', name: 'web' };
const nodeOf = ({ nodeName }: Pod) => nodeName;
const ageOf = ({ createdAtMs = 0 }: Pod) => createdAtMs;

function modelFrom(kind: string, name: string, owner: [string, string] | undefined, rest: any = {}) {
  const ownerReferences = owner ? [{ kind: owner[0], name: owner[1], controller: true }] : [];
  const metadata = { name, namespace: 'shop', uid: name, ownerReferences, ...rest.metadata };
  const apiVersion = kind === 'Pod' ? 'v1' : 'apps/v1';
  return modelOf({ apiVersion, kind, spec: {}, ...rest, metadata }, { sequence: 1, timeMs: 0 })!;
}

function writeAtRandom(state: MemoryState, dice: Dice, withHashes: boolean) {
  const hash = dice.pick(['a', 'a', 'b']);
  const name = `pod-${dice.below(90)}`;
  const choice = dice.below(40);
  if (choice === 0)
    state.put(modelFrom('ReplicaSet', `web-${hash}`, dice.below(3) ? ['Deployment', 'web'] : undefined));
  else if (choice === 1) state.remove({ kind: 'ReplicaSet', namespace: 'shop', name: `web-${hash}` });
  else if (choice < 10) state.remove({ kind: 'Pod', namespace: 'shop', name });
  else {
    const labels = { app: 'web', tier: dice.pick('xyz'), ...(withHashes && { 'pod-template-hash': hash }) };
    state.put(
      modelFrom('Pod', name, ['ReplicaSet', `web-${hash}`], {
        metadata: { labels, creationTimestamp: new Date(1e12 + dice.below(9) * 1000).toISOString() },
        spec: { nodeName: dice.pick([undefined, 'n1', 'n2', 'n3']) },
        status: { conditions: [{ type: 'Ready', status: dice.pick(['True', 'False']) }] },
      }),
    );
  }
}

test.each([true, false])('views agree with a plain reading after every write, in a fork too (hashes: %s)', (hashes) => {
  const dice = new Dice(7);
  let state = new MemoryState();
  const selector = parseSelector('app=web,tier!=x');
  for (let step = 0; step < 600; step++) {
    if (step === 400) state = new MemoryState(state);
    for (let writes = step % 50 === 0 ? 40 : 1; writes > 0; writes--) writeAtRandom(state, dice, hashes);
    const [set, plain] = [podSetOf(state, WEB), podsOf(state, WEB)];
    const ready = plain.filter(isReady);
    const sizes = ['n1', 'n2', 'n3'].map((name) => ready.filter((pod) => pod.nodeName === name).length).filter(Boolean);
    const byNode = set.where(isReady).by(nodeOf);
    expect([set.size, byNode.count, byNode.largestSize, byNode.smallestSize]).toEqual([
      plain.length,
      sizes.length,
      Math.max(0, ...sizes),
      Math.min(...sizes),
    ]);
    expect(set.least(ageOf)).toBe(plain.toSorted((a, b) => ageOf(a) - ageOf(b))[0]);
    if (step % 7 > 0) continue;
    expect(set.ranked(ageOf)).toEqual(plain.toSorted((a, b) => ageOf(a) - ageOf(b)));
    expect(set.where(isReady).list()).toEqual(ready);
    expect(state.setOf(scopes.podsOn('n1')).size).toBe(state.pods().filter((pod) => pod.nodeName === 'n1').length);
    expect(podsMatching(state, 'shop', selector).list()).toEqual(
      state.pods().filter(({ labels }) => matches(selector, labels)),
    );
  }
});

test('pods that share an owner each get their own scopes', () => {
  const first = modelFrom('Pod', 'web-a-1', ['ReplicaSet', 'web-a'], {
    metadata: { labels: { 'pod-template-hash': 'a' } },
  }) as Pod;
  const changes = [{}, { namespace: 'other' }, {}, { labels: {} }, {}, { nodeName: 'node-1' }];
  for (const change of changes) {
    const pod = podWith(first, change);
    expect(pod).toStrictEqual({ ...first, ...change });
    expect(scopesOf(pod)).toEqual(scopesOf(structuredClone(pod)));
  }
});

test('a set that is written often and never listed ends as a plain map does', () => {
  const dice = new Dice();
  const state = new MemoryState();
  const plain = new Map<string, unknown>();
  for (let write = 0; write < 3000; write++) {
    const pod = modelFrom('Pod', `pod-${dice.below(150)}`, undefined, { metadata: { uid: `uid-${write}` } });
    if (dice.below(3) > 0) {
      state.put(pod);
      plain.set(pod.name, pod);
    } else if (plain.delete(pod.name)) state.remove(pod);
    expect(state.setOf(scopes.kind('Pod')).size).toBe(plain.size);
  }
  expect(state.pods()).toEqual([...plain.keys()].sort().map((name) => plain.get(name)));
});

test('writing to a fork reads no list of its base', () => {
  const base = new MemoryState();
  const reads = vi.spyOn(base, 'members');
  const fork = new MemoryState(base);
  const versions = Array.from({ length: 300 }, (_, at) => modelFrom('Pod', `pod-${at % 3}`, undefined));
  for (const version of versions) fork.put(version);
  expect(reads).not.toHaveBeenCalled();
  expect(fork.pods().map((pod) => versions.indexOf(pod))).toEqual([297, 298, 299]);
});
