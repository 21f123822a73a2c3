import {
  type Budget,
  type Change,
  formatDuration,
  isReady,
  nodeRef,
  nodeTrait,
  podsByTrait,
  podsMatching,
  type Ref,
  selecting,
} from '../../../kube/index.js';
import { drainHoldsOn, isLeavingService, leavingNodes, leavingSinceMs } from '../../diagnosis/drain-holds.js';
import { workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import { isAtLeast } from '../finding.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

const KIND = 'DRAIN_HELD';

/** `hasMoved`: a pod has just left the node, and a drain that moves is not held. */
function draftOf(ref: Ref, listed: boolean, hasMoved: boolean, exam: Examination): Draft | undefined {
  const { state, thresholds } = exam;
  const node = state.node(ref.name);
  const isTold = (budget: Budget | undefined): boolean =>
    budget !== undefined &&
    (exam.held('DRAIN_BLOCKED', budget)?.stages.some(({ severity }) => isAtLeast(severity, 'WARNING')) ?? false);
  if (!node || drainHoldsOn(state, node).every(({ budget }) => isTold(budget))) return undefined;
  const previous = hasMoved ? undefined : exam.held(KIND, ref);
  const sinceMs = previous?.facts.sinceMs ?? exam.began(listed, () => [leavingSinceMs(node)]);
  return { stages: rising({ WARNING: after(sinceMs, thresholds.drainBlockedSeconds) }), facts: { sinceMs } };
}

function examine(ref: Ref, listed: boolean, exam: Examination): void {
  exam.review(KIND, ref, () => draftOf(ref, listed, false, exam));
}

function examineUnder({ namespace = '', selector }: Budget, listed: boolean, exam: Examination): void {
  const { state } = exam;
  if (leavingNodes(state).length === 0) return;
  const leavingName = nodeTrait(state, 'leaving name', (node) => (isLeavingService(node) ? node.name : undefined));
  const byNode = podsByTrait(podsMatching(state, namespace, selector), leavingName).entries();
  for (const name of byNode.map(([nodeName]) => nodeName).sort()) examine(nodeRef(name), listed, exam);
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, listed } = change;
  if (!(change.moved || change.flips(isReady)) || leavingNodes(exam.state).length === 0) return;
  const ref = nodeRef(pod.nodeName ?? '');
  if (change.left && exam.held(KIND, ref)) exam.review(KIND, ref, () => draftOf(ref, listed, !listed, exam));
  for (const budget of selecting(exam.state, 'PodDisruptionBudget', pod.namespace, [pod.labels]))
    examineUnder(budget, listed, exam);
}

function onNode({ ref, listed }: NodeChange, exam: Examination): void {
  examine(ref, listed, exam);
}

function onOther({ model, listed }: Change, exam: Examination): void {
  if (model.kind === 'PodDisruptionBudget') examineUnder(model, listed, exam);
}

function describe(held: Case): Description {
  const { state, subject, facts, endMs } = held;
  const node = state.node(subject.name);
  const holds = node ? drainHoldsOn(state, node) : [];
  const words = diagnosed(
    held,
    `The drain of node ${subject.name} has been held for ${formatDuration(endMs - facts.sinceMs)}.`,
  );
  return {
    ...words,
    related: holds.flatMap(({ pod, budget }) => (budget ? [pod, budget] : [pod])),
    affected: workloadsAbove(
      state,
      holds.map(({ pod }) => pod),
    ),
    caveats: [
      ...(words.caveats ?? []),
      'A refused eviction leaves no trace: the node may only be cordoned, with no drain running.',
    ],
  };
}

export const drainHeld: Rule = {
  kind: KIND,
  title: (name) => `The held drain of ${name}`,
  fades: true,
  onPod,
  onNode,
  onOther,
  describe,
};
