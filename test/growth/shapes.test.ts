import { expect, test } from 'vitest';
import { linesOfShape, SHAPE_NAMES, type ShapeName } from '../../bench/histories/shapes.js';
import { stepsOf } from '../support/steps.js';

const { diagnose, diagnosesIn, evictionCascades, findingsAt, postmortemOf, SpreadHistory } = await import(
  '../../services/analysis/index.js'
);
const { assumptionsFrom, rebalancePlan } = await import('../../services/planner/index.js');
const { whatIf } = await import('../../services/simulator/index.js');
const { historyOfLog, logOfLines } = await import('../support/history.js');

type History = ReturnType<typeof historyOfLog>;

const GROWTH = 4;
const SMALL = 28;
/** A plan gives up on 12 nodes of a zone, and steers with 20 cordons: both sizes must be past these. */
const LARGER: Partial<Record<ShapeName, number>> = { together: 80, scaleUp: 72 };
/** IMBALANCED compares a change with up to 200 nodes. */
const IMBALANCE = /^import: (kube|projector)\/|imbalanced|node-overloaded|examination|concentration.ts (@|isNodeBound)/;
/** A Service without pods searches up to 300 edits for those that it once selected. */
const EDIT_SEARCH = /^diagnoses: (kube\/(selector|controller|model)\.ts|analysis\/diagnosis\/selection)/;
const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));
/** What has a cap that these sizes do not reach. */
const CAPPED: Partial<Record<ShapeName, RegExp>> = {
  full: IMBALANCE,
  scaleUp: IMBALANCE,
  upgrade: IMBALANCE,
  blackout: IMBALANCE,
  zoneFlap: /^import: kube\/load/,
  fleetZone: /^import: kube\/(load|cluster-state)/,
  // Each search by time is a bisection, whose steps grow by one when the log doubles.
  fleetUpgrade: anyOf(IMBALANCE, /^cascades: projector\/clock/),
  fleetDeleted: EDIT_SEARCH,
  fleetRelease: EDIT_SEARCH,
  fleetHeld: /^import: kube\/(load|cluster-state|pod|scope)\.ts/,
  // These plans are not capped: every node is scored for each of N moves that fail. docs/performance.md says so.
  fleetPressure: /^plan: /,
  fleetScaleUp: anyOf(IMBALANCE, EDIT_SEARCH, /^plan: /),
  // By the pods that a node can hold.
  heaped: /^import: kube\/|^plan: /,
  // 30 nodes for each pending pod, and 300 edits for each diagnosis.
  noRoom: /crowding/,
  custom: /^diagnoses: analysis\/(words|diagnosis\/kinds\/conditions)/,
};
/** A function that runs less often than this costs too little to matter. */
const LEAST_STEPS_A_RECORD = 6;
const LEAST_STEPS = 2000;
const WEB = { namespace: 'shop', workload: 'deployment/web' };

/** Each reads the fields that are worked out on demand. */
const QUESTIONS: Record<string, (history: History) => unknown> = {
  findings: (history) =>
    findingsAt(history, { since: 0 }).map((each) => [each.summary, each.remedy, each.causedBy?.id, each.peakSeverity]),
  diagnosis: (history) => ({ ...diagnose(history, { kind: 'Deployment', namespace: 'shop', name: 'web' }) }),
  diagnoses: (history) => diagnosesIn(history, 'shop').map((each) => ({ ...each })),
  cascades: (history) =>
    evictionCascades(history).map(({ summary, outages, caveats, evictions }) => [
      ...[summary, outages, caveats],
      evictions.map(({ replacement }) => replacement),
    ]),
  'spread history'(history) {
    const past = new SpreadHistory(history, WEB);
    return [past.points(), past.concentrations(), past.outages(), past.caveats()];
  },
  postmortem: (history) => postmortemOf(history),
  // Few enough that the small size uses them all too: each move may read the cluster.
  plan: (history) => rebalancePlan(history.state, { maxMoves: 3 }, assumptionsFrom(history, history.thresholds)),
};

async function countsOf(name: ShapeName, n: number) {
  const lines = linesOfShape(name, n).map((line) => JSON.parse(line));
  let history!: History;
  const counts = new Map([['import', await stepsOf(async () => (history = historyOfLog(await logOfLines(lines))))]]);
  for (const [question, ask] of Object.entries(QUESTIONS)) counts.set(question, await stepsOf(() => ask(history)));
  return { counts, records: lines.length };
}

test.each(SHAPE_NAMES)('nothing reads more for each record as %s grows', async (name) => {
  const size = LARGER[name] ?? SMALL;
  const [small, large] = [await countsOf(name, size), await countsOf(name, size * GROWTH)];
  expect(Math.max(...large.counts.get('import')!.values())).toBeGreaterThan(large.records);
  const steep = [...large.counts].flatMap(([question, steps]) =>
    [...steps].flatMap(([place, count]) => {
      const before = small.counts.get(question)!.get(place) ?? 0;
      const matters = count > Math.max(LEAST_STEPS, LEAST_STEPS_A_RECORD * large.records);
      const isSteep = matters && before > 0 && count > 2 * GROWTH * before;
      return isSteep ? `${question}: ${place} ${before} → ${count}` : [];
    }),
  );
  expect(steep.filter((line) => !CAPPED[name]?.test(line)).join('\n')).toBe('');
});

test('losing a zone does not read the anti-affinity of other namespaces with the same labels', async () => {
  const lookUpsAt = async (n: number) => {
    const { state } = historyOfLog(await logOfLines(linesOfShape('spaces', n).map((line) => JSON.parse(line))));
    const steps = await stepsOf(() => whatIf(state, [{ loseNodes: 'topology.kubernetes.io/zone=z0' }]));
    return [...steps].find(([place]) => place.includes(' mayMind@'))![1];
  };
  expect(await lookUpsAt(60 * GROWTH)).toBeLessThan(2 * GROWTH * (await lookUpsAt(60)));
});
