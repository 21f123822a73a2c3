import { isTerminating, nodeRef, type Pod, type Ref, type Stage } from '../../../kube/index.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Finding } from '../finding.js';
import type { Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { awaitsKubelet, heldByNode, MANY_PODS, nodeCauseOf, podCauseOf } from '../stuck-pods.js';
import { describeStuck } from '../stuck-words.js';

const KIND = 'STUCK_TERMINATING';
const TOGETHER_MS = 60_000;

export function overdueStages(dueMs: number, { thresholds }: Examination): Stage[] {
  return rising({ INFO: after(dueMs, thresholds.blipSeconds), WARNING: after(dueMs, thresholds.stuckSeconds) });
}

function isToldWithNode(pod: Pod, exam: Examination): boolean {
  const { nodeName = '' } = pod;
  const together = awaitsKubelet(pod) ? exam.held(KIND, nodeRef(nodeName))?.facts : undefined;
  if (!together) return false;
  // A pod that was stuck well before the others stays a finding of its own: they may only be passing.
  const isOneOfMany =
    podCauseOf(exam.state, pod) === 'KUBELET_SLOW' &&
    (exam.held(KIND, pod)?.facts.sinceMs ?? Infinity) >= together.sinceMs - TOGETHER_MS;
  return isOneOfMany || nodeCauseOf(exam.state, nodeName) !== undefined;
}

/** `fresh`: it was seen to begin, so it gets its full time from now whatever the clock in the object says. */
function podDraft(pod: Pod, fresh: boolean, exam: Examination): Draft | undefined {
  const { state, nowMs } = exam;
  const { deletionDueMs } = pod;
  if (deletionDueMs === undefined || isToldWithNode(pod, exam)) return undefined;
  const held = exam.held(KIND, pod)?.facts;
  const previous = held?.variant === pod.uid ? held : undefined;
  const dueMs = fresh ? Math.max(deletionDueMs, nowMs) : deletionDueMs;
  // Without a finalizer, the write that shortens the grace period is followed at once by the deletion.
  const sinceMs = previous && !pod.finalizers ? previous.sinceMs : Math.min(dueMs, previous?.sinceMs ?? Infinity);
  const facts = { sinceMs, variant: pod.uid, cause: podCauseOf(state, pod) };
  return { stages: overdueStages(sinceMs, exam), facts };
}

function nodeDraft(ref: Ref, fresh: boolean, exam: Examination): Draft | undefined {
  const pods = heldByNode(exam.state, ref.name);
  if (pods.length === 0) return undefined;
  const cause = nodeCauseOf(exam.state, ref.name);
  const dueMs = pods.map(({ deletionDueMs = 0 }) => deletionDueMs).sort((a, b) => a - b)[cause ? 0 : MANY_PODS - 1];
  if (dueMs === undefined) return undefined;
  const variant = cause ? 'down' : 'slow';
  const previous = exam.held(KIND, ref)?.facts;
  // A kubelet that has just come back gets its full time too.
  const earliestMs = previous?.variant === variant ? previous.sinceMs : fresh ? exam.nowMs : 0;
  const sinceMs = cause ? dueMs : Math.max(dueMs, earliestMs);
  return { stages: overdueStages(sinceMs, exam), facts: { sinceMs, variant, cause: cause ?? 'KUBELET_SLOW' } };
}

function examinePods(nodeName: string, fresh: boolean, exam: Examination): void {
  for (const pod of exam.state.podsOn(nodeName))
    if (isTerminating(pod)) exam.settle(KIND, pod, podDraft(pod, fresh, exam));
}

function onPod({ pod, was, now, listed, reannotated }: PodChange, exam: Examination): void {
  if (!isTerminating(pod)) return;
  const isNews = !was || !now || !isTerminating(was) || was.finalizers !== undefined || reannotated;
  if (!isNews) return;
  const fresh = !listed && was !== undefined;
  const node = nodeRef(pod.nodeName ?? '');
  const wasTogether = exam.held(KIND, node) !== undefined;
  if (pod.nodeName !== undefined && (now || wasTogether)) {
    const draft = nodeDraft(node, fresh, exam);
    exam.settle(KIND, node, draft);
    if (wasTogether !== (draft !== undefined)) examinePods(node.name, fresh, exam);
  }
  if (now) exam.settle(KIND, pod, podDraft(now, fresh, exam));
  else if (exam.held(KIND, pod)?.facts.variant === pod.uid) exam.settle(KIND, pod, undefined);
}

function onNode({ ref, listed, healthChanged }: NodeChange, exam: Examination): void {
  if (!healthChanged) return;
  exam.settle(KIND, ref, nodeDraft(ref, !listed, exam));
  examinePods(ref.name, !listed, exam);
}

function lesson({ cause }: Finding): string | undefined {
  if (cause === 'FINALIZER')
    return 'Keep the controller that owns a finalizer running and watched, and remove its finalizers before uninstalling it.';
  return cause === 'NODE_UNREACHABLE'
    ? 'Fence dead nodes automatically: once a machine is known to be off, deleting its node or tainting it node.kubernetes.io/out-of-service releases its pods.'
    : undefined;
}

export const stuckTerminating: Rule = {
  kind: KIND,
  title: (name, { kind }) => (kind === 'Node' ? `Pods stuck terminating on ${name}` : `Pod ${name} stuck terminating`),
  followsLoss: true,
  effect: 'Stuck terminating',
  lesson,
  fades: true,
  onPod,
  onNode,
  describe: describeStuck,
};
