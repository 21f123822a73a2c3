import { type Change, countOf, formatTime, isTerminating, nodeRef, type Pod, type Ref } from '../../../kube/index.js';
import { isKernelOom, type NodeDoubt, nodeDoubt } from '../../health/node-doubt.js';
import { podHealth } from '../../health/pod-health.js';
import { citePods, kubectl, plural, quoted, sentences, workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

function isShownRunning(pod: Pod): boolean {
  return pod.phase === 'Running' && !isTerminating(pod);
}

function draftOf(ref: Ref, exam: Examination): Draft | undefined {
  const { state, thresholds } = exam;
  const node = state.node(ref.name);
  const doubt = node || !state.covers('Node') ? nodeDoubt(state, ref.name) : undefined;
  if (!doubt || !state.podsOn(ref.name).some(isShownRunning)) return undefined;
  // Otherwise NODE_LOST or OOM_KILLED is the warning.
  const isUnnoticed = node?.ready === true && doubt.reason !== 'KERNEL_OOM';
  return {
    stages: rising({ INFO: exam.nowMs, WARNING: isUnnoticed && after(doubt.sinceMs, thresholds.staleRunningSeconds) }),
    lapsesAtMs: doubt.untilMs,
    facts: {
      sinceMs: exam.held('STALE_RUNNING', ref)?.facts.sinceMs ?? doubt.sinceMs,
      cause: doubt.reason === 'SILENT' ? 'NODE_UNREACHABLE' : undefined,
    },
  };
}

function examine(ref: Ref, exam: Examination): void {
  exam.review('STALE_RUNNING', ref, () => draftOf(ref, exam));
}

function onNode({ ref, healthChanged }: NodeChange, exam: Examination): void {
  if (healthChanged) examine(ref, exam);
}

function onPod(change: PodChange, exam: Examination): void {
  const { nodeName } = change.pod;
  if (nodeName === undefined || !change.flips(isShownRunning)) return;
  const ref = nodeRef(nodeName);
  if (exam.held('STALE_RUNNING', ref) || exam.state.node(nodeName)?.ready === false) examine(ref, exam);
}

function onOther({ model, type }: Change, exam: Examination): void {
  if (model.kind === 'Event' && type !== 'DELETED' && isKernelOom(model)) examine(nodeRef(model.about.name), exam);
}

function reasonText({ reason, sinceMs, evidence }: NodeDoubt): string {
  if (reason === 'SILENT') return `the node has been silent since ${formatTime(sinceMs)}`;
  if (reason === 'KERNEL_OOM') return `the kernel there killed a process for lack of memory at ${formatTime(sinceMs)}`;
  return `its container runtime is unhealthy (${quoted(evidence.summary)})`;
}

function describe({ state, subject }: Case): Description {
  const doubt = nodeDoubt(state, subject.name);
  const pods = state.podsOn(subject.name).filter((pod) => podHealth(state, pod) === 'DOUBTFUL');
  const ready = pods.filter(({ readyCondition }) => readyCondition).length;
  const isKernel = doubt?.reason === 'KERNEL_OOM';
  return {
    summary: sentences(
      `${countOf(pods.length, 'pod')} on node ${subject.name} ${plural(pods.length, 'is', 'are')} shown as Running but may be dead${doubt ? `: ${reasonText(doubt)}` : ''}.`,
      ready > 0 &&
        `${ready} still ${plural(ready, 'counts', 'count')} as ready, so Services keep sending traffic there.`,
    ),
    remedy: isKernel
      ? 'Test the pods themselves, not their status, and restart any that has lost a process.'
      : `Test the pods themselves, not their status, and check the machine. ${kubectl('cordon', subject)} keeps new pods away and stops none.`,
    related: pods,
    affected: workloadsAbove(state, pods),
    evidence: [
      ...(doubt ? [doubt.evidence] : []),
      ...citePods(pods, (pod) => `shown as Running${pod.readyCondition ? ' and ready' : ''}`),
    ],
    caveats: isKernel
      ? ['When the kernel kills a child process and the container lives on, its pod may show no trace of it.']
      : [],
    leads: [[isKernel ? 'OOM_KILLED' : 'NODE_LOST', subject]],
  };
}

export const staleRunning: Rule = {
  kind: 'STALE_RUNNING',
  title: (name) => `Doubtful pods shown as Running on ${name}`,
  isSymptom: true,
  followsLoss: true,
  effect: 'Pods shown as Running that may not have been serving',
  fades: true,
  onNode,
  onPod,
  onOther,
  describe,
};
