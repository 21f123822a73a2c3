import {
  type ClusterState,
  type Controller,
  type FailureRule,
  isActive,
  isMirror,
  type JobTerms,
  type Pod,
  qualifiedName,
} from '../kube/index.js';
import type { Sandbox } from './sandbox.js';

/** What is lost when a pod that runs to completion is stopped early. */
export interface LostWork {
  /**
   * PROGRESS: another pod starts over. INDEX: its index fails for good, and so will the Job once the others are done.
   * JOB: the Job fails, and its other pods are deleted. RUN: it is not a Job's, and nothing runs it again.
   */
  readonly extent: 'PROGRESS' | 'INDEX' | 'JOB' | 'RUN';
  /** It counts against the Job's limits. */
  readonly isCounted: boolean;
  /** Follows the pod's name. */
  readonly reason: string;
}

/** Evictions, preemption and the loss of a node give a pod the condition DisruptionTarget. A deletion does not. */
export type Stop = 'DISRUPTION' | 'DELETION';

const INDEX_FAILURES = 'batch.kubernetes.io/job-index-failure-count';
/** How a container ends that obeys SIGTERM, and one that has to be killed. */
const EXIT_CODES_OF_A_STOP: readonly number[] = [143, 137];
const ACTIONS_WORST_FIRST: readonly string[] = ['FailJob', 'FailIndex', 'Count', 'Ignore'];
const REPLACING_KINDS: readonly string[] = ['ReplicaSet', 'ReplicationController', 'StatefulSet', 'DaemonSet'];

function jobOf(state: ClusterState, { owner, namespace }: Pod): Controller | undefined {
  return owner?.kind === 'Job' ? state.get('Job', namespace, owner.name) : undefined;
}

function indexFailuresOf({ annotations }: Pod): number {
  return Number(annotations?.[INDEX_FAILURES]) || 0;
}

/** The worse of what the two likely exit codes bring. Upstream: pkg/controller/job/pod_failure_policy.go. */
function actionOn(stop: Stop, rules: readonly FailureRule[] = []): string | undefined {
  const actions = EXIT_CODES_OF_A_STOP.map((code) => {
    const applies = ({ exitCodes, conditions }: FailureRule): boolean | undefined =>
      exitCodes
        ? exitCodes.values.includes(code) === (exitCodes.operator === 'In')
        : stop === 'DISRUPTION' && conditions?.includes('DisruptionTarget');
    return rules.find(applies)?.action ?? 'Count';
  });
  return ACTIONS_WORST_FIRST.find((action) => actions.includes(action));
}

/** Upstream: `syncJob` in pkg/controller/job/job_controller.go, and `isIndexFailed` in indexed_job_utils.go. */
function costToJob(job: string, terms: JobTerms, pod: Pod, stop: Stop): LostWork {
  const { backoffLimit, backoffLimitPerIndex, maxFailedIndexes, failedPods, failedIndexes } = terms;
  const action = actionOn(stop, terms.failureRules);
  const counted = (extent: LostWork['extent'], reason: string): LostWork => ({ extent, isCounted: true, reason });
  if (action === 'Ignore')
    return { extent: 'PROGRESS', isCounted: false, reason: `starts over, at no cost to the retries of ${job}` };
  if (action === 'FailJob') return counted('JOB', `fails ${job}, by its podFailurePolicy`);
  if (failedPods >= backoffLimit)
    return counted('JOB', `fails ${job}, which has no retry left (backoffLimit ${backoffLimit})`);
  if (backoffLimitPerIndex === undefined)
    return counted('PROGRESS', `starts over, as retry ${failedPods + 1} of ${backoffLimit} for ${job}`);
  const failures = indexFailuresOf(pod);
  if (action !== 'FailIndex' && failures < backoffLimitPerIndex)
    return counted(
      'PROGRESS',
      `starts over, as retry ${failures + 1} of ${backoffLimitPerIndex} for an index of ${job}`,
    );
  if (maxFailedIndexes !== undefined && failedIndexes >= maxFailedIndexes)
    return counted('JOB', `fails its index, and with it ${job} (maxFailedIndexes ${maxFailedIndexes})`);
  const rule = action === 'FailIndex' ? 'podFailurePolicy' : `backoffLimitPerIndex ${backoffLimitPerIndex}`;
  return counted('INDEX', `fails its index for good (${rule}), so ${job} will end as failed`);
}

/** Undefined for a pod that serves, and for one that has ended or is terminating already. */
export function workLostWith(state: ClusterState, pod: Pod, stop: Stop = 'DISRUPTION'): LostWork | undefined {
  const { owner, namespace, spec } = pod;
  if (!isActive(pod) || isMirror(pod)) return undefined;
  if (owner?.kind === 'Job') {
    const name = `Job ${qualifiedName({ namespace, name: owner.name })}`;
    const job = jobOf(state, pod);
    if (job?.finished || job?.deletionDueMs !== undefined) return undefined;
    if (job?.job) return costToJob(name, job.job, pod, stop);
    return {
      extent: 'PROGRESS',
      isCounted: true,
      reason: `starts over or fails ${name}, whose limits were not recorded`,
    };
  }
  if (!spec.restartPolicy || REPLACING_KINDS.includes(owner?.kind ?? '')) return undefined;
  const reason = `runs once${owner ? ` for ${owner.kind} ${owner.name}` : ''}, and nothing runs it again`;
  return { extent: 'RUN', isCounted: false, reason };
}

/** Writes a loss into the pod's Job, so that the next one is judged by the retries that are left. */
export function chargeJob(sandbox: Sandbox, pod: Pod, { extent, isCounted }: LostWork): void {
  const controller = jobOf(sandbox.state, pod);
  if (!controller?.job || !isCounted) return;
  const { job } = controller;
  sandbox.put({
    ...controller,
    finished: extent === 'JOB' || undefined,
    job: { ...job, failedPods: job.failedPods + 1, failedIndexes: job.failedIndexes + Number(extent === 'INDEX') },
  });
}

/** The pod as its replacement copies it: an index hands its count of failures on. */
export function withFailureCounted(pod: Pod): Pod {
  if (pod.annotations?.[INDEX_FAILURES] === undefined) return pod;
  return { ...pod, annotations: { ...pod.annotations, [INDEX_FAILURES]: String(indexFailuresOf(pod) + 1) } };
}
