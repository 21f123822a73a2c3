import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ClusterState, Pod } from '../../services/kube/index.js';
import {
  consolidationPlan,
  drainPlan,
  type Plan,
  REBALANCE_GOALS,
  rebalancePlan,
} from '../../services/planner/index.js';
import { antiAffinity, HOST, preferredAntiAffinity, Script, spreadConstraint, ZONE } from '../support/script/index.js';
import { stateOfScript } from './state.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 150);

const workloads = fc.record({
  kind: fc.constantFrom('deployment', 'deployment', 'statefulSet'),
  seats: fc.array(fc.oneof(fc.nat(1), fc.nat(5)), { minLength: 1, maxLength: 6 }),
  memoryGi: fc.integer({ min: 1, max: 6 }),
  rule: fc.constantFrom(
    'none',
    'none',
    'apart',
    'apartByZone',
    'zones',
    'hosts',
    'zonesHonouring',
    'beside',
    'softZones',
    'softApart',
  ),
  /** Whose pods the rule is about: mostly its own. */
  about: fc.option(fc.nat(5), { freq: 1 }),
  budget: fc.constantFrom<any>(
    null,
    null,
    { maxUnavailable: 1 },
    { maxUnavailable: 0 },
    { minAvailable: 2 },
    { minAvailable: '50%' },
  ),
  hasUnreadyPod: fc.integer({ min: 0, max: 7 }).map((roll) => roll === 0),
});
const clusters = fc.record({
  nodes: fc.array(fc.record({ zone: fc.nat(2), memoryGi: fc.constantFrom(16, 24, 32) }), {
    minLength: 2,
    maxLength: 6,
  }),
  apps: fc.array(workloads, { minLength: 1, maxLength: 6 }),
});
type Cluster = typeof clusters extends fc.Arbitrary<infer Value> ? Value : never;

function targetOf({ apps }: Cluster, app: number): string {
  return `app-${(apps[app]!.about ?? app) % apps.length}`;
}

/** Pods lie anywhere, so rules start out broken as often as not. */
function stateOf(cluster: Cluster): ClusterState {
  const script = new Script();
  for (const [at, { zone, memoryGi }] of cluster.nodes.entries())
    script.node(`n${at}`, { zone: `z${zone}`, memory: `${memoryGi}Gi` });
  for (const [at, { kind, seats, memoryGi, rule, budget, hasUnreadyPod }] of cluster.apps.entries()) {
    const [name, target] = [`app-${at}`, targetOf(cluster, at)];
    const company = [{ labelSelector: { matchLabels: { app: target } }, topologyKey: ZONE }];
    const spec = {
      none: {},
      apart: antiAffinity(target),
      apartByZone: antiAffinity(target, ZONE),
      zones: spreadConstraint(target),
      hosts: spreadConstraint(target, HOST),
      zonesHonouring: spreadConstraint(target, ZONE, { nodeTaintsPolicy: 'Honor' }),
      softZones: spreadConstraint(target, ZONE, { whenUnsatisfiable: 'ScheduleAnyway' }),
      softApart: preferredAntiAffinity(target),
      beside: { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: company } } },
    }[rule];
    const on = seats.map((seat) => `n${seat % cluster.nodes.length}`);
    const workload = script[kind](name, { on, memory: `${memoryGi}Gi`, spec });
    if (hasUnreadyPod) workload.pod().crash();
    if (budget) script.budget(name, budget);
  }
  return stateOfScript(script);
}

const podsOfApp = (state: ClusterState, app: string) => state.pods().filter(({ labels }) => labels.app === app);

/** The apps whose rule is broken (a required one, unless others are named), by its definition and none of the product's checks. */
function brokenRules(cluster: Cluster, state: ClusterState, rules?: string[]): number[] {
  return [...cluster.apps.keys()].filter((at) => {
    const { rule } = cluster.apps[at]!;
    if (rules ? !rules.includes(rule) : rule.startsWith('soft')) return false;
    const key = ['apart', 'hosts', 'softApart'].includes(rule) ? HOST : ZONE;
    const domainOf = (pod: Pod) => state.node(pod.nodeName)?.labels[key];
    const [own, others] = [podsOfApp(state, `app-${at}`), podsOfApp(state, targetOf(cluster, at))];
    const hasNeighbour = (pod: Pod) => others.some((other) => other !== pod && domainOf(other) === domainOf(pod));
    if (/apart/i.test(rule)) return own.some(hasNeighbour);
    if (rule === 'beside') return !own.every(hasNeighbour);
    const counts = state.nodes().map(({ labels }) => others.filter((pod) => domainOf(pod) === labels[key]).length);
    return rule !== 'none' && Math.max(...counts) - Math.min(...counts) > 1;
  });
}

/** Replays the actions, counting ready pods. Returns the apps that had none at some moment. */
function replay(cluster: Cluster, state: ClusterState, { actions, emptied }: Plan): string[] {
  const ready = new Map(
    cluster.apps.map((_, at) => [
      `app-${at}`,
      podsOfApp(state, `app-${at}`).filter((pod) => pod.readyCondition).length,
    ]),
  );
  const cordoned = new Set<string>();
  const down: string[] = [];
  for (const { kind, subject, move, successor } of actions) {
    if (kind === 'CORDON') cordoned.add(subject.name);
    if (kind === 'UNCORDON') expect(cordoned.delete(subject.name)).toBe(true);
    if (kind === 'AWAIT_READY') ready.set(successor!.labels.app!, ready.get(successor!.labels.app!)! + 1);
    for (const node of move?.to ? [move.to, ...move.alternatives] : [])
      expect([move!.from, ...cordoned]).not.toContain(node);
    if (kind !== 'EVICT' || !move!.pod.readyCondition) continue;
    const app = move!.pod.labels.app!;
    const { budget, seats } = cluster.apps[Number(app.slice(4))]!;
    const left = ready.get(app)! - 1;
    const minAvailable = budget?.minAvailable === '50%' ? Math.ceil(seats.length / 2) : budget?.minAvailable;
    expect(left).toBeGreaterThanOrEqual(minAvailable ?? seats.length - (budget?.maxUnavailable ?? seats.length));
    ready.set(app, left);
    if (left === 0) down.push(app);
  }
  expect([...cordoned]).toEqual(emptied);
  return down;
}

function memoryShare(state: ClusterState, name: string): number {
  return (
    state.podsOn(name).reduce((sum, { spec }) => sum + spec.requests.memory!, 0) / state.node(name)!.allocatable.memory!
  );
}

test.each([
  { ignoredPlugins: [], goals: undefined },
  { ignoredPlugins: ['InterPodAffinity', 'PodTopologySpread'], goals: undefined },
  { ignoredPlugins: [], goals: REBALANCE_GOALS },
])(
  'a rebalance breaks no budget and no rule that held, and leaves nothing for the next, ignoring $ignoredPlugins, for the goals $goals',
  ({ goals, ...assumptions }) => {
    let moves = 0;
    const property = fc.property(clusters, (cluster) => {
      const state = stateOf(cluster);
      const plan = rebalancePlan(state, { goals }, assumptions);
      moves += plan.moves.length;
      replay(cluster, state, plan);
      expect(brokenRules(cluster, state)).toEqual(expect.arrayContaining(brokenRules(cluster, plan.after)));
      expect(plan.after.pods()).toHaveLength(state.pods().length);
      for (const { name } of state.nodes())
        expect(memoryShare(plan.after, name)).toBeLessThanOrEqual(Math.max(1, memoryShare(state, name)));
      expect(plan.moves.length).toBeLessThan(100);
      expect(rebalancePlan(plan.after, { goals }, assumptions).actions).toEqual([]);
    });
    fc.assert(property, { numRuns: RUNS, seed: 4 });
    expect(moves).toBeGreaterThan(RUNS);
  },
);

test('a rolling drain breaks no budget, takes no last ready pod, and names every rule that it leaves broken', () => {
  let maintained = 0;
  const property = fc.property(
    clusters,
    fc.integer({ min: 1, max: 6 }),
    fc.integer({ min: 1, max: 2 }),
    (cluster, count, maxUnavailable) => {
      const state = stateOf(cluster);
      const names = state
        .nodes()
        .slice(0, count)
        .map(({ name }) => name);
      const plan = drainPlan(state, names, { maxUnavailable });
      expect(replay(cluster, state, plan)).toEqual([]);
      const emptied = plan.actions.filter(({ kind }) => kind === 'MAINTAIN').map(({ subject }) => subject.name);
      maintained += emptied.length;
      const reasons = plan.unresolved.map(({ subject, reason }) => `${subject.name} ${reason}`).join('\n');
      for (const name of names) expect(emptied.includes(name)).toBe(!reasons.includes(`${name} cannot be emptied`));
      const before = brokenRules(cluster, state);
      expect(before).toEqual(expect.arrayContaining(brokenRules(cluster, plan.after, ['apart', 'apartByZone'])));
      for (const app of brokenRules(cluster, plan.after))
        if (!before.includes(app)) expect(reasons).toContain(`app-${app}`);
    },
  );
  fc.assert(property, { numRuns: RUNS, seed: 4 });
  expect(maintained).toBeGreaterThan(RUNS / 2);
});

test('moves for preferences undo no other goal, and are found exactly when a plan without the goal says so', () => {
  let mended = 0;
  const property = fc.property(clusters, (cluster) => {
    const usual = rebalancePlan(stateOf(cluster));
    const state = usual.after;
    const plan = rebalancePlan(state, { goals: ['PREFERENCES'] });
    expect(replay(cluster, state, plan)).toEqual([]);
    expect(usual.caveats.join().includes('--goals preferences')).toBe(plan.moves.length > 0);
    expect(brokenRules(cluster, state)).toEqual(expect.arrayContaining(brokenRules(cluster, plan.after)));
    const [before, after] = [state, plan.after].map((each) => brokenRules(cluster, each, ['softZones', 'softApart']));
    expect(before).toEqual(expect.arrayContaining(brokenRules(cluster, plan.after, ['softZones'])));
    mended += before!.length - after!.length;
    for (const { name } of state.nodes())
      expect(memoryShare(plan.after, name)).toBeLessThanOrEqual(Math.max(0.8, memoryShare(state, name)));
    const wrongs = (each: ClusterState) => rebalancePlan(each, { maxMoves: 0 }).unresolved.length;
    expect(wrongs(plan.after)).toBeLessThanOrEqual(wrongs(state));
  });
  fc.assert(property, { numRuns: RUNS, seed: 4 });
  expect(mended).toBeGreaterThan(RUNS / 50);
});

test.each([undefined, ZONE])(
  'a consolidation breaks no budget, rule or limit, explains each node that stays, and leaves nothing for the next, surviving %s',
  (survive) => {
    let emptied = 0;
    const property = fc.property(clusters, (cluster) => {
      const state = stateOf(cluster);
      const plan = consolidationPlan(state, { survive });
      emptied += plan.emptied.length;
      expect([replay(cluster, state, plan), plan.downtime]).toEqual([[], []]);
      expect(plan.after.pods()).toHaveLength(state.pods().length);
      expect(plan.emptied.flatMap((name) => plan.after.podsOn(name))).toEqual([]);
      const hosts = ['apart', 'apartByZone', 'beside'];
      expect(brokenRules(cluster, state, hosts)).toEqual(
        expect.arrayContaining(brokenRules(cluster, plan.after, hosts)),
      );
      const staying = state.nodes().filter(({ name }) => !plan.emptied.includes(name));
      expect(plan.unresolved.map(({ reason }) => /^(\w+) stays: \w/.exec(reason)?.[1])).toEqual(
        staying.map(({ name }) => name),
      );
      for (const { name } of staying)
        expect(memoryShare(plan.after, name)).toBeLessThanOrEqual(Math.max(0.8, memoryShare(state, name)));
      const requested = state.pods().reduce((sum, { spec }) => sum + spec.requests.memory!, 0);
      for (const zone of survive && plan.emptied.length > 0 ? ['z0', 'z1', 'z2'] : []) {
        const survivors = staying.filter(({ labels }) => labels[ZONE] !== zone);
        expect(survivors.reduce((sum, { allocatable }) => sum + allocatable.memory!, 0)).toBeGreaterThanOrEqual(
          requested,
        );
      }
      expect(consolidationPlan(plan.after, { survive }).actions).toEqual([]);
    });
    fc.assert(property, { numRuns: RUNS, seed: 4 });
    expect(emptied).toBeGreaterThan(RUNS / 5);
  },
);
