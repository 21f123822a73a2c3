import { isActive } from '../../../kube/index.js';
import { containerFaultOf, hasBeenReady, isLooping, SHORT_RUN_MS } from '../../health/container-faults.js';
import type { PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { isEntrenched, isExpendable } from '../standing.js';

const KIND = 'POD_FAILING';

function draftOf({ now: pod, listed }: PodChange, exam: Examination): Draft | undefined {
  if (!pod || pod.owner || !isActive(pod)) return undefined;
  const { thresholds, nowMs } = exam;
  const held = exam.held(KIND, pod);
  const previous = held?.facts.variant === pod.uid ? held : undefined;
  if (!containerFaultOf(pod)) {
    // The next crash continues it, and pages nobody anew.
    const mayReturn = previous && (!pod.readyCondition || isLooping(pod, nowMs));
    return mayReturn ? { ...previous, lapsesAtMs: previous.lapsesAtMs ?? nowMs + SHORT_RUN_MS } : undefined;
  }
  const foundMs = exam.began(listed, () => [hasBeenReady(pod) ? pod.readyChangedAtMs : pod.createdAtMs]);
  const sinceMs =
    previous?.facts.sinceMs ??
    (listed && isEntrenched(pod) ? Math.min(foundMs, after(nowMs, -thresholds.degradedSeconds)) : foundMs);
  const stages = rising({
    INFO: exam.shownFrom(sinceMs, listed, previous),
    WARNING: !isExpendable([pod]) && after(sinceMs, thresholds.degradedSeconds),
  });
  // OOM_KILLED says it already.
  return { stages: containerFaultOf(pod)?.type === 'OOM' ? [] : stages, facts: { sinceMs, variant: pod.uid } };
}

function onPod(change: PodChange, exam: Examination): void {
  if (!change.pod.owner || (change.was && !change.was.owner)) exam.settle(KIND, change.pod, draftOf(change, exam));
}

export const podFailing: Rule = {
  kind: KIND,
  title: (name) => `The failing pod ${name}`,
  effect: 'Its containers do not stay up',
  fades: true,
  onPod,
  describe: (held) => ({ ...diagnosed(held), leads: [] }),
};
