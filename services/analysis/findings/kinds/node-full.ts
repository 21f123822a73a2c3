import { type ClusterState, evidenceOf, isFinished, nodeRef, type Pod, type Ref, scopes } from '../../../kube/index.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { rising } from '../stages.js';

const KIND = 'NODE_FULL';

function takesSlot(pod: Pod): boolean {
  return pod.nodeName !== undefined && !isFinished(pod);
}

function isFull(state: ClusterState, name: string): boolean {
  const slots = state.node(name)?.allocatable.pods;
  const pods = state.setOf(scopes.podsOn(name));
  return slots !== undefined && slots > 0 && pods.size >= slots && pods.where(takesSlot).size >= slots;
}

function draftOf(ref: Ref, listed: boolean, exam: Examination): Draft | undefined {
  if (!isFull(exam.state, ref.name)) return undefined;
  const previous = exam.held(KIND, ref);
  const sinceMs = previous?.facts.sinceMs ?? exam.nowMs;
  return { stages: rising({ INFO: exam.shownFrom(sinceMs, listed, previous) }), facts: { sinceMs } };
}

function onPod(change: PodChange, exam: Examination): void {
  if (!change.flips(takesSlot)) return;
  const ref = nodeRef(change.pod.nodeName ?? '');
  exam.review(KIND, ref, () => draftOf(ref, change.listed, exam));
}

function onNode({ ref, listed }: NodeChange, exam: Examination): void {
  exam.review(KIND, ref, () => draftOf(ref, listed, exam));
}

function describe({ state, subject }: Case): Description {
  const node = state.node(subject.name);
  const slots = node?.allocatable.pods;
  return {
    summary: `All ${slots} pod slots of node ${subject.name} are taken, so it takes no more pods, whatever cpu and memory it has free.`,
    remedy:
      "Nothing, if other nodes have room. Otherwise add a node, or raise the kubelet's maxPods as far as the network plugin has addresses.",
    evidence: node ? [evidenceOf(node, `allows ${slots} pods`)] : [],
  };
}

export const nodeFull: Rule = {
  kind: KIND,
  title: (name) => `No free pod slot on ${name}`,
  isRisk: true,
  fades: true,
  onPod,
  onNode,
  describe,
};
