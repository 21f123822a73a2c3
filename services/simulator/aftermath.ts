import {
  type ClusterState,
  isActive,
  isFinished,
  isReady,
  keyOf,
  listOf,
  ownerRef,
  type Pod,
  podsOf,
  podWith,
  qualifiedName,
  type Ref,
  type Resources,
  refOf,
  replicaGroupOf,
} from '../kube/index.js';
import { Arrivals } from './arrivals.js';
import { chargeJob, type Stop, withFailureCounted, workLostWith } from './lost-work.js';
import type { Forecast } from './move.js';
import { Outcome } from './outcome.js';
import { answers, footprintOf, isFaulty, removePod, successorOf, terminating } from './pod-life.js';
import type { Sandbox } from './sandbox.js';
import { type Succession, successionOf } from './succession.js';

interface Departure {
  readonly pod: Pod;
  /** Absent when its own controller removes it. */
  readonly succession?: Succession;
  readonly footprint?: Resources;
  readonly reason: string;
}

/** The replicas whose outage the loss of this pod could be part of. Jobs, DaemonSets and bare pods have none. */
export function servingGroupOf(state: ClusterState, pod: Pod): Ref | undefined {
  const kind = pod.owner?.kind;
  return kind === 'Job' || kind === 'DaemonSet' || pod.spec.restartPolicy ? undefined : replicaGroupOf(state, pod);
}

/** Why a deleted pod's object would stay. */
export function whatHolds(state: ClusterState, pod: Pod): string | undefined {
  if (!isFinished(pod) && !answers(state, pod.nodeName)) return 'its node does not answer';
  const finalizers = pod.finalizers?.filter((name) => name !== 'batch.kubernetes.io/job-tracking') ?? [];
  return finalizers.length > 0 ? `of its finalizer ${listOf(finalizers)}` : undefined;
}

/** What controllers and the scheduler do once pods have been disturbed, for one step of a simulation. */
export class Aftermath {
  readonly outcome: Outcome = new Outcome();
  readonly arrivals: Arrivals;
  /** Pods whose replacement admission has not let in so far, and why not. */
  private readonly refused = new Map<Departure, string>();
  private departures: Departure[] = [];
  private readonly failedJobs: Ref[] = [];
  private readonly shaken = new Map<string, Pod>();

  constructor(
    readonly sandbox: Sandbox,
    readonly forecast: Forecast,
  ) {
    this.arrivals = new Arrivals(sandbox, forecast, this.outcome, (victims, preemptor) => {
      for (const victim of victims) this.erase(victim, `preempted by ${qualifiedName(preemptor)}`);
      this.noteOutages();
    });
  }

  get state(): ClusterState {
    return this.sandbox.state;
  }

  /** Notes that a pod stops serving, which may be the start of an outage. */
  shake(pod: Pod): void {
    if (pod.owner && isReady(pod)) this.shaken.set(keyOf(ownerRef(pod.owner, pod.namespace)), pod);
  }

  /** Deletes a pod with its grace period: it holds its place while the first replacements are scheduled. */
  delete(pod: Pod, reason: string, stop: Stop = 'DISRUPTION'): void {
    this.departures.push(this.depart(pod, reason, stop));
    this.sandbox.put(terminating(this.state, pod));
  }

  /** The same when the pod's own controller does it, and so wants no copy of it. */
  retire(pod: Pod, reason: string, slot: string): void {
    this.shake(pod);
    this.outcome.noteRetirement(pod, reason, slot);
    this.departures.push({ pod, reason });
    this.sandbox.put(terminating(this.state, pod));
  }

  /** The pod is gone at once. */
  erase(pod: Pod, reason: string, stop: Stop = 'DISRUPTION'): void {
    const departure = this.depart(pod, reason, stop);
    this.remove(pod);
    this.replaceEarly(departure);
    this.replaceLate(departure);
  }

  /** Runs until every deleted pod has gone or is stuck, and every new pod is ready or fits nowhere. */
  settle(): void {
    this.arrivals.starting.clear();
    do {
      this.noteOutages();
      const departures = this.departures.splice(0);
      for (const departure of departures) this.replaceEarly(departure);
      if (departures.length > 0) this.arrivals.placeEarly();
      for (const departure of departures) this.finish(departure);
      for (const departure of [...this.refused.keys()]) this.replace(departure);
      this.arrivals.placeAll();
      this.endFailedJobs();
    } while (this.arrivals.isBusy || this.departures.length > 0);
  }

  /** Ends the step: what still waits is blocked. Returns the pods that are owed a replacement. */
  conclude(): Pod[] {
    for (const [{ pod }, refusal] of this.refused) this.outcome.block(pod, `gets no replacement: ${refusal}`);
    this.arrivals.blockStalled();
    return [...this.refused.keys()].map(({ pod }) => pod);
  }

  private depart(pod: Pod, cause: string, stop: Stop): Departure {
    this.shake(pod);
    const succession = successionOf(this.state, pod, stop);
    const footprint = footprintOf(this.state, pod);
    const lost = workLostWith(this.state, pod, stop);
    if (!lost) return { pod, succession, footprint, reason: cause };
    chargeJob(this.sandbox, pod, lost);
    if (lost.extent !== 'PROGRESS') this.outcome.lostWork.push({ subject: refOf(pod), reason: lost.reason });
    if (lost.extent === 'JOB' && pod.owner) this.failedJobs.push(ownerRef(pod.owner, pod.namespace));
    const reason = `${cause}; ${lost.reason}`;
    return { pod: lost.isCounted ? withFailureCounted(pod) : pod, succession, footprint, reason };
  }

  private endFailedJobs(): void {
    for (const job of this.failedJobs.splice(0))
      for (const pod of podsOf(this.state, job).filter(isActive)) this.delete(pod, 'its Job has failed', 'DELETION');
  }

  private remove(pod: Pod): void {
    removePod(this.sandbox, pod);
    this.arrivals.noteRoomFreed();
  }

  private replace(departure: Departure): void {
    const { pod, succession, footprint, reason } = departure;
    this.refused.delete(departure);
    if (pod.owner?.kind === 'Job' && this.state.controller(ownerRef(pod.owner, pod.namespace))?.finished) {
      this.outcome.noteLoss(pod, 'its Job has failed; nothing replaces it');
      return;
    }
    const copy = successorOf(this.sandbox, pod);
    const successor = succession === 'SAME_NODE' ? podWith(copy, { nodeName: pod.nodeName }) : copy;
    const refusal = this.arrivals.admit({
      pod: successor,
      predecessor: pod,
      footprint,
      reason,
      isFaulty: isFaulty(pod),
    });
    if (refusal) this.refused.set(departure, refusal);
  }

  /** A pod that was terminating already has had its replacement. */
  private replaceEarly(departure: Departure): void {
    const { pod, succession, reason } = departure;
    if (!isActive(pod)) return;
    if (succession === 'AT_ONCE') this.replace(departure);
    if (succession === 'NEVER') this.outcome.noteLoss(pod, `${reason}; nothing replaces it`);
  }

  private replaceLate(departure: Departure): void {
    const { pod, succession } = departure;
    if (succession === 'WHEN_GONE' || (succession === 'WHEN_STOPPED' && !isFinished(pod))) this.replace(departure);
    if (succession === 'SAME_NODE' && isActive(pod) && this.state.node(pod.nodeName)) this.replace(departure);
    if (succession !== 'UNKNOWN' || !isActive(pod)) return;
    this.forecast.caveats.addAbout(
      qualifiedName(pod),
      `a ${pod.owner?.kind} is assumed to replace a pod once it is gone`,
    );
    this.replace(departure);
  }

  private finish(departure: Departure): void {
    const { pod, succession } = departure;
    const holder = pod.nodeName === undefined ? undefined : whatHolds(this.state, pod);
    if (holder === undefined) {
      this.remove(pod);
      this.replaceLate(departure);
      return;
    }
    const stuck = `stays Terminating because ${holder}`;
    const hasStopped = answers(this.state, pod.nodeName);
    // At rest its grace period is long over, and a quota no longer counts it.
    if (this.state.list('ResourceQuota', pod.namespace).length > 0)
      this.sandbox.put(podWith(pod, { deletionDueMs: this.state.position.timeMs - 1, deletionGraceSeconds: 0 }));
    if (succession === 'WHEN_STOPPED' && hasStopped) this.replace(departure);
    else if (succession === 'WHEN_GONE' || succession === 'WHEN_STOPPED' || succession === 'UNKNOWN') {
      this.outcome.block(pod, `${stuck}; its ${pod.owner?.kind} makes no replacement until it is gone`);
      return;
    }
    if (hasStopped) this.outcome.block(pod, stuck);
  }

  private noteOutages(): void {
    const serves = (pod: Pod): boolean =>
      isReady(pod) && !this.arrivals.starting.has(pod.uid) && answers(this.state, pod.nodeName);
    for (const pod of this.shaken.values()) {
      const group = servingGroupOf(this.state, pod);
      if (!group || this.state.controller(group)?.desired === 0) continue;
      if (!podsOf(this.state, group).some(serves)) this.outcome.outages.push(group);
    }
    this.shaken.clear();
  }
}
