import {
  type ClusterState,
  countOf,
  isFinished,
  isPlaced,
  isReady,
  isTerminating,
  keyOf,
  type Pod,
  podsOf,
  type Ref,
  refOf,
  workloadName,
} from '../../kube/index.js';
import { type Aftermath, whatHolds } from '../aftermath.js';
import { answers, isFaulty, removePod } from '../pod-life.js';
import { attachConflict } from '../provisioning.js';
import type { Sandbox } from '../sandbox.js';
import { DaemonSetRollout } from './daemon-set.js';
import { DeploymentRollout } from './deployment.js';
import { JobRollout } from './job.js';
import type { Rollout, Standing, Terms } from './rollout.js';
import { StatefulSetRollout } from './stateful-set.js';

/** How a workload stands once its controller can do no more. */
export interface RolloutResult {
  readonly workload: Ref;
  readonly wanted: number;
  /** Of any template. */
  readonly ready: number;
  /** Pods of an older template that the controller would replace, and cannot. */
  readonly outdated: number;
  readonly complete: boolean;
  readonly summary: string;
}

function rolloutOf(state: ClusterState, workload: Ref, terms: Terms, isRescaled: boolean): Rollout {
  if (workload.kind === 'StatefulSet') return new StatefulSetRollout(state, workload, terms);
  if (workload.kind === 'DaemonSet') return new DaemonSetRollout(state, workload, terms);
  if (workload.kind === 'Job') return new JobRollout(workload, terms);
  return new DeploymentRollout(state, workload, terms, isRescaled);
}

/** A pod that happens to be starting or stopping at the recorded moment is no reason for a rollout to stall. */
function finishWhatIsUnderWay(aftermath: Aftermath, workload: Ref): void {
  const { state, sandbox, arrivals } = aftermath;
  for (const pod of podsOf(state, workload)) {
    if (isTerminating(pod) && !whatHolds(state, pod)) removePod(sandbox, pod);
    else if (isPlaced(pod) && pod.phase === 'Pending' && !isFaulty(pod) && answers(state, pod.nodeName))
      arrivals.start({ pod, reason: 'was starting' }, pod.nodeName);
  }
}

/** Whether the new pod could run if only the old ones were gone. */
function waitsForOld(sandbox: Sandbox, pod: Pod, outdated: readonly Pod[]): boolean {
  if (pod.nodeName !== undefined) return attachConflict(sandbox, pod, pod.nodeName) !== undefined;
  const rollBack = sandbox.checkpoint();
  for (const old of outdated) sandbox.remove(old);
  const fits = sandbox.choose(pod).best.length > 0;
  rollBack();
  return fits;
}

/** Undefined when the controller has done its part, even if the scheduler finds no room for the pods. */
function obstacleOf(sandbox: Sandbox, rollout: Rollout, { wanted, current, outdated }: Standing): string | undefined {
  const { refusal, fault, limit, workload } = rollout;
  const kept = outdated.length > 0 ? `; the rollout stalls with ${countOf(outdated.length, 'old pod')} left` : '';
  if (refusal) return `cannot create a pod: ${refusal}${kept}`;
  if (fault) return `gets pods that do not become ready: ${fault}${kept}`;
  if (outdated.length === 0 && current.length >= wanted) return undefined;
  const unready = current.find((pod) => !isReady(pod)) ?? outdated.find((pod) => !isReady(pod));
  if (unready && outdated.length > 0 && waitsForOld(sandbox, unready, outdated))
    return `deadlocks: a new pod can run only once an old one has gone, and no more may go (${limit})${kept}`;
  if (unready)
    return `waits for ${unready.name}, which ${unready.nodeName ? 'is not ready' : 'fits nowhere'} (${limit})${kept}`;
  const stuck = podsOf(sandbox.state, workload).find((pod) => isTerminating(pod) && !isFinished(pod));
  return `waits for ${stuck?.name ?? 'a pod'}, which stays Terminating${kept}`;
}

/** The controllers that a simulation has set to work. One that is held up goes on when a later step helps it. */
export class Rollouts {
  private readonly unfinished = new Map<string, Rollout>();
  private readonly begun = new Set<Rollout>();

  begin(aftermath: Aftermath, workload: Ref, terms: Terms, isRescaled: boolean): void {
    finishWhatIsUnderWay(aftermath, workload);
    aftermath.arrivals.follow(podsOf(aftermath.state, workload), keyOf(workload));
    const rollout = rolloutOf(aftermath.state, refOf(workload), terms, isRescaled);
    this.unfinished.set(keyOf(workload), rollout);
    this.begun.add(rollout);
  }

  /** For a workload that is owed pods: from the next step on its controller tries again. */
  resume(state: ClusterState, workload: Ref): void {
    const terms = state.controller(workload);
    if (terms && workload.kind !== 'CronJob' && !this.unfinished.has(keyOf(workload)))
      this.unfinished.set(keyOf(workload), rolloutOf(state, refOf(workload), terms, false));
  }

  /** Lets controllers and scheduler take turns until nothing changes. Tells of those begun or finished in this step. */
  play(aftermath: Aftermath): RolloutResult[] {
    const { sandbox } = aftermath;
    aftermath.settle();
    for (let edits = -1; this.unfinished.size > 0 && edits < sandbox.edits; ) {
      edits = sandbox.edits;
      for (const rollout of this.unfinished.values()) {
        rollout.refusal = undefined;
        rollout.advance(aftermath);
      }
      aftermath.settle();
    }
    const results = [...this.unfinished.values()].flatMap((rollout) => this.resultOf(aftermath, rollout) ?? []);
    this.begun.clear();
    return results;
  }

  private resultOf({ sandbox, state, outcome }: Aftermath, rollout: Rollout): RolloutResult | undefined {
    const { workload } = rollout;
    const standing = rollout.standing(state);
    const { wanted, current, outdated, restraint } = standing;
    const ready = [...current, ...outdated].filter(isReady).length;
    const complete = outdated.length === 0 && ready >= wanted;
    const controller = state.controller(workload);
    const desired = workload.kind === 'DaemonSet' ? wanted : controller?.desired;
    if (controller) sandbox.put({ ...controller, desired, readyReplicas: ready, updatedReplicas: current.length });
    if (complete) this.unfinished.delete(keyOf(workload));
    else if (!this.begun.has(rollout)) return undefined;
    const obstacle = complete ? undefined : obstacleOf(sandbox, rollout, standing);
    if (obstacle) outcome.block(workload, obstacle);
    const remarks = [
      `${ready} of ${wanted} ready`,
      outdated.length > 0 && `${outdated.length} still of the old template`,
      restraint && `old pods stay because ${restraint}`,
    ];
    const summary = `${workload.namespace}/${workloadName(workload)}: ${remarks.filter(Boolean).join(', ')}`;
    return { workload, wanted, ready, outdated: outdated.length, complete, summary };
  }
}
