import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { MemoryState, modelOf, qualifiedName } from '../../services/kube/index.js';
import { admittedPod, placement } from '../../services/simulator/index.js';

const cases = gunzipSync(readFileSync(new URL('../data/scheduler-cases.jsonl.gz', import.meta.url)))
  .toString()
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

describe('decisions recorded from kube-scheduler 1.34.3', () => {
  test.each(cases)('$name', ({ objects, pod, expected }) => {
    const state = new MemoryState();
    state.coveredKinds = new Set(objects.map(({ kind }) => kind));
    for (const model of objects.map((object) => modelOf(object, state.position))) if (model) state.put(model);

    const { feasible, rejected, best, message, preemption } = placement(state, admittedPod(state, pod));

    expect(feasible.map(({ name }) => name).sort()).toEqual(expected.feasible);
    expect(feasible.length + rejected.length).toBe(state.nodes().length);
    expect(message ?? null).toBe(expected.message);
    expect(
      preemption ? { node: preemption.nodeName, victims: preemption.victims.map(qualifiedName).sort() } : null,
    ).toEqual(expected.preemption);
    if (expected.chosen) expect(best).toContain(expected.chosen);
    if (!expected.scores) return;
    const byNode = (pick) => Object.fromEntries(feasible.map((node) => [node.name, pick(node)]));
    expect(byNode(({ scores }) => Object.fromEntries(scores.map(({ plugin, score }) => [plugin, score])))).toEqual(
      expected.scores,
    );
    expect(byNode(({ total }) => total)).toEqual(expected.totals);
    const top = Math.max(...Object.values<number>(expected.totals));
    expect(best.toSorted()).toEqual(expected.feasible.filter((name) => expected.totals[name] === top));
  });
});
