import { beforeAll, describe, expect, test } from 'vitest';
import { Dice } from '../../bench/histories/dice.js';
import { Stage, times } from '../../bench/histories/stage.js';
import { turnoverAround } from '../../services/analysis/disruptions/turnover.js';
import {
  cascadeOfPod,
  evictionCascades,
  lossesMarked,
  lossMarks,
  outagesBegunIn,
  outagesOf,
  workloadGroup,
  zoneCensusAt,
  zoneOf,
} from '../../services/analysis/index.js';
import { groupBy, type History, MINUTE_MS, scopes } from '../../services/kube/index.js';
import { historyOfLines } from '../support/history.js';
import { turmoil } from './turmoil.js';

/** The same history, which shares nothing with its other positions. */
function alone(history: History): History {
  return new Proxy(history, {
    get(_, field: keyof History) {
      if (field === 'origin') return {};
      if (field === 'at') return (sequence: number) => alone(history.at(sequence));
      const value = history[field];
      return typeof value === 'function' ? value.bind(history) : value;
    },
  });
}

describe.each([1, 2])('in turmoil %i', (seed) => {
  let head: History;
  let sequences: number[];
  const anyPositions = (count: number) => {
    const dice = new Dice(seed);
    return times(count, () => head.at(dice.pick(sequences)));
  };

  beforeAll(async () => {
    head = await historyOfLines(turmoil(seed));
    sequences = times(head.position.sequence, (index) => index + 1);
  });

  test('a ledger that is kept across positions says at each what a fresh one does', () => {
    const turnoverOf = (history: History) =>
      history.changesIn([scopes.kind('Pod')], { limit: 4, newestFirst: true }).map((change) =>
        Object.values(turnoverAround(history, change)!).map((lookup) => {
          const { uid } = change.model;
          return [lookup.has(uid), lookup.get(uid)?.sequence];
        }),
      );
    for (const history of [...sequences.map((sequence) => head.at(sequence)), ...anyPositions(100)])
      expect(turnoverOf(history), `at ${history.position.sequence}`).toEqual(turnoverOf(alone(history)));
  }, 60_000);

  test('a cascade holds exactly the evictions that lead back to it', () => {
    expect(evictionCascades(head).some(({ depth }) => depth > 2)).toBe(true);
    for (const history of [head, ...anyPositions(8)]) {
      const losses = lossesMarked(history, lossMarks(history, undefined));
      for (const [cascade, own] of groupBy(losses, ({ nodeName, uid }) => cascadeOfPod(history, nodeName, uid)!))
        expect(cascade.evictions.map(({ pod }) => pod.uid).sort()).toEqual(own.map(({ uid }) => uid).sort());
    }
  }, 60_000);

  test('the outages that began in a stretch are those of one replay of the whole log', () => {
    const workload = { kind: 'Deployment', namespace: 'shop', name: 'lone' };
    const all = outagesOf(head, workloadGroup(workload));
    expect(all.length).toBeGreaterThan(3);
    for (const { fromMs } of all)
      for (const toMs of [fromMs, Math.min(fromMs + 70 * MINUTE_MS, head.position.timeMs)])
        expect(outagesBegunIn(head, workload, fromMs, toMs)).toEqual(
          all.filter((each) => each.fromMs >= fromMs && each.fromMs <= toMs),
        );
  });

  test("a zone's census is that of the state at every position", () => {
    for (const { state, position } of sequences.map((sequence) => head.at(sequence)))
      for (const [zone, nodes] of groupBy(state.nodes(), zoneOf))
        expect(zoneCensusAt(head, zone!, position)).toMatchObject({
          nodes: nodes.length,
          down: nodes.filter(({ ready }) => !ready).length,
        });
  });
});

test('the cascade of a pod stays the same when a later question reads more of its node', async () => {
  const stage = new Stage();
  const [node] = stage.nodes(1);
  const { set } = stage.deployment('web', 2);
  const pods = times(2, () => stage.oldPod(set, 0));
  // The first spell is so long that its eviction reaches the second, which does not reach back.
  for (const [index, spellSeconds] of [600, 3].entries()) {
    stage.wait(180);
    stage.pressure(node);
    stage.edit(pods[index], { status: stage.evictedStatus() });
    stage.wait(spellSeconds);
    stage.pressure(node, false);
  }
  const history = await historyOfLines(stage.lines.map((line) => JSON.parse(line)));
  const [before, other, after] = [1, 0, 1].map((index) => cascadeOfPod(history, 'node-0', pods[index].metadata.uid)!);
  expect(other!.id).not.toBe(before!.id);
  expect(after).toBe(before);
});
