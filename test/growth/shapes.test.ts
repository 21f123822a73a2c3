import { expect, test } from 'vitest';
import { linesOfShape, SHAPE_NAMES, type ShapeName } from '../../bench/histories/shapes.js';
import { stepsOf } from '../support/steps.js';

const { diagnose, evictionCascades, findingsAt, postmortemOf, SpreadHistory } = await import(
  '../../services/analysis/index.js'
);
const { assumptionsFrom, rebalancePlan } = await import('../../services/planner/index.js');
const { historyOfLog, logOfLines } = await import('../support/history.js');

type History = ReturnType<typeof historyOfLog>;

const GROWTH = 4;
const SMALL = Number(process.env.SHAPE_SIZE ?? 28);
/** A function that runs less often than this costs too little to matter. */
const LEAST_STEPS_A_RECORD = 6;
const LEAST_STEPS = 2000;
const WEB = { namespace: 'shop', workload: 'deployment/web' };

/** Each reads the fields that are worked out on demand. */
const QUESTIONS: Record<string, (history: History) => unknown> = {
  findings: (history) =>
    findingsAt(history, { since: 0 }).map((each) => [each.summary, each.remedy, each.causedBy?.id, each.peakSeverity]),
  diagnosis: (history) => ({ ...diagnose(history, { kind: 'Deployment', namespace: 'shop', name: 'web' }) }),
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
  const [small, large] = [await countsOf(name, SMALL), await countsOf(name, SMALL * GROWTH)];
  expect(Math.max(...large.counts.get('import')!.values())).toBeGreaterThan(large.records);
  const steep = [...large.counts].flatMap(([question, steps]) =>
    [...steps].flatMap(([place, count]) => {
      const before = small.counts.get(question)!.get(place) ?? 0;
      const matters = count > Math.max(LEAST_STEPS, LEAST_STEPS_A_RECORD * large.records);
      const isSteep = matters && before > 0 && count > 2 * GROWTH * before;
      return isSteep ? `${question}: ${place} ${before} → ${count}` : [];
    }),
  );
  expect(steep.join('\n')).toBe('');
});
