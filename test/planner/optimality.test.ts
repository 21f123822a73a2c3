import fc from 'fast-check';
import { expect, test } from 'vitest';
import { consolidationPlan, rebalancePlan } from '../../services/planner/index.js';
import { antiAffinity, Script } from '../support/script/index.js';
import { stateOfScript } from './state.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 100);
const SEED = Number(process.env.SEED ?? 1);
const LIMIT = 0.8;

/** Cores and GiB. */
type Size = readonly [number, number];
interface Placed {
  readonly size: Size;
  readonly node: number;
  /** Pods of one app keep apart. */
  readonly app: number;
}
interface Small {
  readonly nodes: readonly Size[];
  readonly pods: readonly Placed[];
}

function holds(capacity: Size, pods: readonly Placed[], limit: number): boolean {
  const fits = (at: 0 | 1) => pods.reduce((sum, { size }) => sum + size[at], 0) <= capacity[at] * limit + 1e-9;
  return fits(0) && fits(1) && new Set(pods.map(({ app }) => app)).size === pods.length;
}

const on = (pods: readonly Placed[], node: number) => pods.filter((pod) => pod.node === node);

/** Each pod goes to its drawn node, if that keeps the node within `fullest`. `lean` favours the first nodes. */
function clustersOf(podsPerNode: number, fullest: number, lean: boolean): Small[] {
  const pod = fc.record({
    size: fc.tuple(fc.constantFrom(0.25, 0.5, 1, 2, 3), fc.constantFrom(1, 2, 3, 5, 7, 9, 12)),
    seats: fc.tuple(fc.nat(59), fc.nat(59)),
    app: fc.option(fc.nat(1), { freq: 2 }),
  });
  const cluster = fc.record({
    nodes: fc.array(fc.constantFrom<Size>([8, 32], [8, 32], [4, 16], [16, 32], [8, 24]), {
      minLength: 4,
      maxLength: 7,
    }),
    drawn: fc.array(pod, { minLength: 7 * podsPerNode, maxLength: 7 * podsPerNode }),
  });
  return fc.sample(fc.noBias(cluster), { numRuns: RUNS, seed: SEED }).map(({ nodes, drawn }) => {
    const pods: Placed[] = [];
    for (const [at, { size, seats, app }] of drawn.slice(0, nodes.length * podsPerNode).entries()) {
      const node = Math.min(...seats.slice(0, lean ? 2 : 1).map((seat) => seat % nodes.length));
      const placed = { size, node, app: at % 2 ? (app ?? at + 2) : at + 2 };
      if (holds(nodes[node]!, [...on(pods, node), placed], fullest)) pods.push(placed);
    }
    return { nodes, pods };
  });
}

function stateOf({ nodes, pods }: Small) {
  const script = new Script();
  for (const [at, [cpu, memory]] of nodes.entries()) script.node(`n${at}`, { cpu: `${cpu}`, memory: `${memory}Gi` });
  for (const [at, { size, node, app }] of pods.entries())
    script.deployment(`team-${at}/web`, {
      on: [`n${node}`],
      cpu: `${size[0]}`,
      memory: `${size[1]}Gi`,
      labels: { app: `app-${app}`, role: 'web' },
      spec: app < 2 ? acrossNamespaces(antiAffinity(`app-${app}`)) : {},
    });
  return stateOfScript(script);
}

function acrossNamespaces(spec: ReturnType<typeof antiAffinity>) {
  Object.assign(spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0]!, {
    namespaceSelector: {},
  });
  return spec;
}

/** By trying every set of nodes, and every place for each of their pods. */
function mostNodesFreed({ nodes, pods }: Small): number {
  let most = 0;
  for (let set = 1; set < 2 ** nodes.length - 1; set++) {
    const kept = [...nodes.keys()].filter((node) => !(set & (1 << node)));
    const leaving = pods.filter(({ node }) => !kept.includes(node)).sort((a, b) => b.size[1] - a.size[1]);
    const place = (placed: Placed[], [pod, ...rest]: Placed[]): boolean =>
      !pod ||
      kept.some(
        (node) => holds(nodes[node]!, [...on(placed, node), pod], LIMIT) && place([...placed, { ...pod, node }], rest),
      );
    const total = (sizes: Size[], at: 0 | 1) => sizes.reduce((sum, size) => sum + size[at], 0);
    const hasRoom = ([0, 1] as const).every(
      (at) =>
        total(
          pods.map(({ size }) => size),
          at,
        ) <=
        total(
          kept.map((node) => nodes[node]!),
          at,
        ) *
          LIMIT +
          1e-9,
    );
    if (nodes.length - kept.length > most && hasRoom && place([...pods], leaving)) most = nodes.length - kept.length;
  }
  return most;
}

/** By trying every sequence of up to `most` moves, none of which takes a node above the limit. */
function fewestMoves({ nodes, pods }: Small, most: number): number | undefined {
  const overloaded = (placed: readonly Placed[]) =>
    nodes.filter((size, node) => !holds(size, on(placed, node), LIMIT)).length;
  const relieves = (placed: readonly Placed[], moves: number): boolean => {
    const count = overloaded(placed);
    if (count === 0 || count > moves) return count === 0;
    return placed.some((pod, at) => {
      if (count === moves && holds(nodes[pod.node]!, on(placed, pod.node), LIMIT)) return false;
      return nodes.some(
        (size, node) =>
          holds(size, [...on(placed, node), pod], LIMIT) && relieves(placed.with(at, { ...pod, node }), moves - 1),
      );
    });
  };
  return Array.from({ length: most + 1 }, (_, moves) => moves).find((moves) => relieves(pods, moves));
}

test('consolidation frees as many nodes as a full search in nine clusters of ten, and is never two short', () => {
  const outcomes = clustersOf(3, LIMIT, false).map((cluster) => {
    const most = mostNodesFreed(cluster);
    return { most, short: most - consolidationPlan(stateOf(cluster)).emptied.length };
  });
  expect(outcomes.filter(({ short }) => short < 0 || short > 1)).toEqual([]);
  expect(outcomes.filter(({ short }) => short === 0).length).toBeGreaterThanOrEqual(0.9 * RUNS);
  expect(outcomes.filter(({ most }) => most >= 2).length).toBeGreaterThan(RUNS / 3);
});

test('a plan for load takes at most one move more than a full search, and mends whatever that mends', () => {
  const outcomes = clustersOf(4, 1, true).flatMap((cluster) => {
    const fewest = fewestMoves(cluster, 4);
    if (!fewest) return [];
    const { moves, unresolved } = rebalancePlan(stateOf(cluster), { goals: ['LOAD'] });
    return { fewest, extra: moves.length - fewest, unresolved };
  });
  expect(outcomes.filter(({ extra, unresolved }) => extra < 0 || extra > 1 || unresolved.length > 0)).toEqual([]);
  expect(outcomes.filter(({ fewest }) => fewest >= 2).length).toBeGreaterThan(RUNS / 4);
});
