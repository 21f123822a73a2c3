import { DAY_MS, isFinished, type Pod } from '../../kube/index.js';
import { containerFaultOf, lastOomKill } from '../health/container-faults.js';
import type { PodChange } from './changes.js';
import type { Facts } from './draft.js';
import type { Examination } from './examination.js';
import { after, severityAt } from './stages.js';

/** Of a group's pods that are killed for memory, one warns for all. */
export type Role = {
  readonly warns?: boolean;
  /** The name of the sibling that warns. */
  readonly toldBy?: string;
};

export function isFatalKill(pod: Pod): boolean {
  return isFinished(pod) && containerFaultOf(pod)?.type === 'OOM';
}

/** Kept, unseen, under the group, so that a kill finds the pod that warns without a search of them all. */
type WarnerFacts = Facts & { readonly warner: string };

export function noteWarner({ pod, group }: PodChange, exam: Examination): void {
  const facts: WarnerFacts = { sinceMs: exam.nowMs, warner: pod.name };
  if (group) exam.settle('OOM_KILLED', group, { stages: [], lapsesAtMs: exam.nowMs + DAY_MS, facts });
}

function warningSibling({ pod, group }: PodChange, exam: Examination): string | undefined {
  const name = group && exam.held<WarnerFacts>('OOM_KILLED', group)?.facts.warner;
  if (name === undefined || name === pod.name) return undefined;
  const held = exam.held<Facts & Role>('OOM_KILLED', { kind: 'Pod', namespace: pod.namespace, name });
  return held?.facts.warns && severityAt(held.stages, exam.nowMs) === 'WARNING' ? name : undefined;
}

/** A Job tries again. It has met the same end before if another of its pods did, or lately one of its CronJob. */
function isFirstAttempt({ pod, siblings }: PodChange, { nowMs, thresholds }: Examination): boolean {
  const isAkin = (other: Pod): boolean =>
    other.owner?.name === pod.owner?.name || after(lastOomKill(other)?.atMs ?? 0, thresholds.oomSeconds) > nowMs;
  return (
    pod.owner?.kind === 'Job' &&
    !siblings
      .where(isFatalKill)
      .list()
      .some((each) => each.name !== pod.name && isAkin(each))
  );
}

/** Asked at a kill, and not when the pod that warns goes: a rollout would pass the warning from each pod to the next. */
export function roleOf(
  change: PodChange,
  { lastMs, repeats }: { readonly lastMs: number; readonly repeats?: boolean },
  exam: Examination,
): Role {
  const { pod } = change;
  const isOld = after(lastMs, exam.thresholds.oomSeconds) <= exam.nowMs;
  const isOver = isOld && (isFinished(pod) || containerFaultOf(pod)?.type !== 'OOM');
  const toldBy = isOver ? undefined : warningSibling(change, exam);
  const warns = !isOver && !toldBy && (repeats || (isFatalKill(pod) && !isFirstAttempt(change, exam)));
  return { warns, toldBy };
}
