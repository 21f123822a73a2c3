import { expect, test } from 'vitest';
import { Dice } from '../../bench/histories/dice.js';
import {
  type AntiAffinityConflict,
  antiAffinityConflicts,
  opponentsOf,
  spreadViolations,
} from '../../services/analysis/index.js';
import {
  antiAffinityConflictsNear,
  hasConflictOnHost,
  nodesOpposing,
  wideAnchorsOn,
  wideConflictsAt,
} from '../../services/analysis/rules/anti-affinity.js';
import {
  type ClusterState,
  HOSTNAME_LABEL,
  isEligible,
  isPlaced,
  MemoryState,
  matches,
  modelOf,
  nodeRef,
  nodeTrait,
  type Pod,
  podsByTrait,
  repellingTaint,
  scopes,
  ZONE_LABEL,
} from '../../services/kube/index.js';

const WEB = { kind: 'ReplicaSet', namespace: 'shop', name: 'web' };
const NODE_NAMES = ['n0', 'n1', 'n2', 'n3', 'n4', 'n5', 'n6'];
const SPREAD = {
  topologySpreadConstraints: [ZONE_LABEL, HOSTNAME_LABEL].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: 'DoNotSchedule',
    nodeTaintsPolicy: topologyKey === ZONE_LABEL ? 'Honor' : 'Ignore',
    labelSelector: { matchLabels: { app: 'web' } },
  })),
};

const namesOf = (pods: readonly Pod[]) => pods.map(({ name }) => name).sort();
const put = (state: MemoryState, manifest: any) =>
  state.put(modelOf({ apiVersion: 'v1', ...manifest }, { sequence: 1, timeMs: 0 })!);

function writeNode(state: MemoryState, dice: Dice) {
  const name = dice.pick(NODE_NAMES);
  if (dice.below(8) === 0) return state.remove(nodeRef(name));
  return put(state, {
    kind: 'Node',
    metadata: { name, labels: { [HOSTNAME_LABEL]: name, ...(dice.below(8) && { [ZONE_LABEL]: dice.pick('abc') }) } },
    spec: { unschedulable: !dice.below(3), taints: dice.below(6) ? [] : [{ key: 'gpu', effect: 'NoSchedule' }] },
    status: { conditions: [{ type: 'Ready', status: 'True' }] },
  });
}

function writePod(state: MemoryState, dice: Dice, podCount: number, spec: object) {
  const name = `pod-${dice.below(podCount)}`;
  if (dice.below(4) === 0) return state.remove({ kind: 'Pod', namespace: 'shop', name });
  const labels = { app: dice.pick(['web', 'web', 'db']) };
  return put(state, {
    kind: 'Pod',
    metadata: { name, namespace: 'shop', labels, ownerReferences: [{ ...WEB, controller: true }] },
    spec: { nodeName: dice.pick([undefined, ...NODE_NAMES]), ...spec },
    status: { phase: dice.below(9) ? 'Running' : 'Failed' },
  });
}

/** After single writes and runs of them, with a fork now and then that is written and dropped. */
function checkAtRandom(podCount: number, specOf: (dice: Dice) => object, check: (state: ClusterState) => void) {
  const dice = new Dice(11);
  const base = new MemoryState();
  const advance = (state: MemoryState) => {
    for (let writes = dice.pick([1, 1, 1, 2, 12]); writes > 0; writes--)
      if (dice.below(2)) writeNode(state, dice);
      else writePod(state, dice, podCount, specOf(dice));
    check(state);
  };
  for (let step = 0; step < 600; step++) {
    advance(base);
    if (step % 10 > 0) continue;
    const fork = new MemoryState(base);
    for (const state of [fork, fork, fork]) advance(state);
    check(base);
  }
}

function recountSpread(state: ClusterState) {
  const placed = state.pods().filter(isPlaced);
  const spec = placed[0]?.spec;
  return (spec?.spreadConstraints ?? []).flatMap(({ topologyKey, honorsTaints }) => {
    const nodes = state
      .nodes()
      .filter((node) => node.labels[ZONE_LABEL] && !(honorsTaints && repellingTaint(spec!, node)));
    const domainOf = ({ nodeName }: Pod) => nodes.find(({ name }) => name === nodeName)?.labels[topologyKey];
    const pods = placed.filter((pod) => pod.labels.app === 'web' && domainOf(pod));
    const countIn = (domain?: string) => pods.filter((pod) => domainOf(pod) === domain).length;
    const open = nodes.filter((node) => isEligible(spec!, node)).map(({ labels }) => labels[topologyKey]);
    const counts = [...new Set([...open, ...pods.map(domainOf)])].sort().map((each) => [each, countIn(each)] as const);
    const most = Math.max(0, ...counts.map(([, count]) => count));
    const fewest = Math.min(most, ...open.map(countIn));
    const excess = counts.reduce((sum, [, count]) => sum + Math.max(count - fewest - 1, 0), 0);
    const crowded = namesOf(pods.filter((pod) => countIn(domainOf(pod)) > fewest + 1));
    return most - fewest > 1 ? { skew: most - fewest, excess, counts, crowded } : [];
  });
}

test('pods by a trait of their nodes agree with a plain reading', () => {
  checkAtRandom(
    30,
    () => ({}),
    (state) => {
      const zone = nodeTrait(state, 'zone', ({ labels }) => labels[ZONE_LABEL]);
      const byZone = podsByTrait(state.setOf(scopes.kind('Pod')), zone);
      for (const name of 'abc')
        expect(byZone.get(name).list()).toEqual(
          state.pods().filter(({ nodeName }) => state.node(nodeName)?.labels[ZONE_LABEL] === name),
        );
    },
  );
});

test('spread violations agree with a recount, even when their counts are read after later writes', () => {
  let checkEarlier = () => {};
  let seen = 0;
  checkAtRandom(
    40,
    () => SPREAD,
    (state) => {
      const [violations, expected] = [spreadViolations(state, WEB), recountSpread(state)];
      const crowdedBy = (isCrowded: (pod: Pod) => boolean) => namesOf(state.pods().filter(isPlaced).filter(isCrowded));
      expect(violations.map(({ skew, excess, isCrowded }) => [skew, excess(), crowdedBy(isCrowded)])).toEqual(
        expected.map(({ skew, excess, crowded }) => [skew, excess, crowded]),
      );
      checkEarlier();
      checkEarlier = () =>
        expect(violations.map(({ counts, crowded }) => [[...counts], namesOf(crowded)])).toEqual(
          expected.map(({ counts, crowded }) => [counts, crowded]),
        );
      seen += violations.length;
    },
  );
  expect(seen).toBeGreaterThan(300);
});

test('anti-affinity conflicts agree with a look at every pair', () => {
  const specOf = (dice: Dice) => {
    const terms = Array.from({ length: 1 + dice.below(2) }, () => ({
      topologyKey: dice.pick([HOSTNAME_LABEL, ZONE_LABEL]),
      labelSelector: {
        matchExpressions: [{ key: 'app', operator: 'In', values: dice.pick([['web'], ['db'], ['db', 'cache']]) }],
      },
      namespaceSelector: dice.pick([undefined, undefined, {}]),
    }));
    return dice.below(2)
      ? { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } } }
      : {};
  };
  checkAtRandom(12, specOf, (state) => {
    const pods = state.pods().filter(isPlaced);
    const domainOf = ({ nodeName }: Pod, key: string) =>
      key === HOSTNAME_LABEL ? nodeName : state.node(nodeName)?.labels[key];
    const repels = (carrier: Pod, other: Pod, keys = [HOSTNAME_LABEL, ZONE_LABEL]) =>
      carrier !== other &&
      carrier.spec.requiredAntiAffinity?.some(
        ({ topologyKey: key, selector }) =>
          keys.includes(key) &&
          matches(selector, other.labels) &&
          domainOf(carrier, key) &&
          domainOf(carrier, key) === domainOf(other, key),
      );
    const inConflict = antiAffinityConflicts(state).flatMap((conflict) => conflict.pods);
    for (const pod of pods) {
      const opponents = pods.filter((other) => repels(pod, other) || repels(other, pod));
      expect(namesOf(opponentsOf(state, pod))).toEqual(namesOf(opponents));
      expect(inConflict.includes(pod)).toBe(opponents.length > 0);
      expect(new Set(nodesOpposing(state, pod))).toEqual(
        new Set(opponents.flatMap(({ nodeName }) => [pod.nodeName, nodeName])),
      );
    }
    for (const name of NODE_NAMES) {
      expect(hasConflictOnHost(state, name)).toBe(
        pods.some((pod) => pod.nodeName === name && pods.some((other) => repels(pod, other, [HOSTNAME_LABEL]))),
      );
      const here = (conflicts: AntiAffinityConflict[]) =>
        conflicts
          .filter((conflict) => conflict.pods.some(({ nodeName }) => nodeName === name))
          .map(({ term, pods }) => JSON.stringify([term, namesOf(pods)]))
          .sort();
      const all = here(antiAffinityConflicts(state));
      expect(here(antiAffinityConflictsNear(state, name))).toEqual(all);
      expect(here(wideAnchorsOn(state, name).flatMap((anchor) => wideConflictsAt(state, anchor)))).toEqual(
        all.filter((conflict) => conflict.includes(ZONE_LABEL)),
      );
    }
  });
});
