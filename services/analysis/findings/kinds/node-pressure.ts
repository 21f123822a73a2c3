import { isActive, nodeCondition, pressuresOf, selectsNode } from '../../../kube/index.js';
import { explain } from '../../diagnosis/explain.js';
import { sentence, sentences, workloadsAbove } from '../../words.js';
import type { NodeChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

const KIND = 'NODE_PRESSURE';

function onNode({ ref, was, now, listed, healthChanged }: NodeChange, exam: Examination): void {
  if (!healthChanged) return;
  const times = now?.ready ? pressuresOf(now).map((type) => nodeCondition(now, type)?.sinceMs ?? exam.nowMs) : [];
  const sinceMs = exam.held(KIND, ref)?.facts.sinceMs ?? exam.began(listed || !was, () => [Math.min(...times)]);
  const stages = rising({ WARNING: after(sinceMs, exam.thresholds.pressureSeconds) });
  exam.settle(KIND, ref, times.length > 0 ? { stages, facts: { sinceMs } } : undefined);
}

function describe(held: Case): Description {
  const { history, state, subject } = held;
  const explanation = explain(history, subject);
  const { symptom, aside } = explanation;
  const node = state.node(subject.name);
  const waiting = state
    .podsOn('')
    .filter((pod) => pod.unscheduled && isActive(pod) && node && selectsNode(pod.spec, node));
  return {
    ...diagnosed(
      held,
      sentences(
        sentence(symptom),
        sentence(aside ?? 'it takes no new pods, and its kubelet may evict those that it has'),
      ),
      explanation,
    ),
    affected: workloadsAbove(state, [...waiting, ...state.podsOn(subject.name).filter(isActive)]),
    leads: [],
  };
}

export const nodePressure: Rule = {
  kind: KIND,
  title: (name) => `Lasting pressure on ${name}`,
  fades: true,
  onNode,
  describe,
};
