import {
  type Budget,
  type ClusterState,
  isActive,
  isReady,
  keyOf,
  listOf,
  ownerRef,
  type Pod,
  type PodSpec,
  podsOf,
  qualifiedName,
  type Ref,
  type Resources,
  refOf,
  replicaGroupOf,
  resourcesOf,
  scopes,
} from '../kube/index.js';
import { budgetStanding } from './budgets.js';
import { chargeJob, type Stop, withFailureCounted, workLostWith } from './lost-work.js';
import { type Forecast, lossOf, type Move, type Obstacle } from './move.js';
import { assumeUsage, footprintOf, isFaulty, removePod, runningOn, successorOf, terminating } from './pod-life.js';
import type { Sandbox } from './sandbox.js';
import type { Decision } from './scheduler/cycle.js';
import { type Failure, failureOf } from './scheduler/failure.js';
import { type Succession, successionOf } from './succession.js';
import { unmodelledIn } from './unmodelled.js';

interface Arrival {
  readonly pod: Pod;
  readonly predecessor?: Pod;
  readonly footprint: Resources;
  readonly reason: string;
}

interface Departure {
  readonly pod: Pod;
  readonly succession: Succession;
  readonly footprint: Resources;
  readonly reason: string;
}

/** The replicas whose outage the loss of this pod could be part of. Jobs, DaemonSets and bare pods have none. */
export function servingGroupOf(state: ClusterState, pod: Pod): Ref | undefined {
  const kind = pod.owner?.kind;
  return kind === 'Job' || kind === 'DaemonSet' || pod.spec.restartPolicy ? undefined : replicaGroupOf(state, pod);
}

/** Why a deleted pod's object would stay. */
export function whatHolds(state: ClusterState, pod: Pod): string | undefined {
  if (state.node(pod.nodeName)?.ready === false) return 'its node does not answer';
  const finalizers = pod.finalizers?.filter((name) => name !== 'batch.kubernetes.io/job-tracking') ?? [];
  return finalizers.length > 0 ? `of its finalizer ${listOf(finalizers)}` : undefined;
}

/** For two pods of one spec. */
function areAlike(a: Pod, b: Pod): boolean {
  const traits = (pod: Pod): string => JSON.stringify([pod.namespace, pod.owner, pod.labels, pod.nodeName]);
  return traits(a) === traits(b);
}

/** What controllers and the scheduler do once pods have been disturbed, for one step of a simulation. */
export class Aftermath {
  readonly moves: Move[] = [];
  readonly blocked: Obstacle[] = [];
  readonly outages: Ref[] = [];
  /** Pods that run to completion, and whose work no other pod takes up. */
  readonly lostWork: Obstacle[] = [];
  /** Pods that are left without a node, by the move that tells of each. */
  readonly stranded: Map<Move, Pod> = new Map();
  private departures: Departure[] = [];
  private arrivals: Arrival[] = [];
  /** Placed in this round: they have a node, but do not serve yet. */
  private readonly starting = new Set<string>();
  private readonly failedJobs: Ref[] = [];
  private readonly shaken = new Map<string, Pod>();
  /** Pods that fitted nowhere since anything last moved. Their replicas need not be tried. */
  private readonly misfits = new Map<PodSpec, { readonly decision: Decision; readonly failure: Failure }>();

  constructor(
    readonly sandbox: Sandbox,
    readonly forecast: Forecast,
  ) {}

  get state(): ClusterState {
    return this.sandbox.state;
  }

  block(pod: Pod, reason: string): void {
    this.blocked.push({ subject: refOf(pod), reason });
  }

  /** Notes that a pod stops serving, which may be the start of an outage. */
  shake(pod: Pod): void {
    if (pod.owner && isReady(pod)) this.shaken.set(keyOf(ownerRef(pod.owner, pod.namespace)), pod);
  }

  /** Deletes a pod with its grace period: it holds its place while the first replacements are scheduled. */
  delete(pod: Pod, reason: string, stop: Stop = 'DISRUPTION'): void {
    this.shake(pod);
    this.departures.push(this.depart(pod, reason, stop));
    this.sandbox.put(terminating(this.state, pod));
  }

  /** The pod is gone at once. */
  erase(pod: Pod, reason: string, stop: Stop = 'DISRUPTION'): void {
    this.shake(pod);
    const departure = this.depart(pod, reason, stop);
    removePod(this.sandbox, pod);
    this.replaceEarly(departure);
    this.replaceLate(departure);
  }

  create(pod: Pod, reason: string, footprint: Resources = resourcesOf(pod.spec.requests)): void {
    this.arrivals.push({ pod, footprint, reason });
  }

  /** Runs until every deleted pod has gone or is stuck, and every new pod is ready or fits nowhere. */
  settle(): void {
    this.starting.clear();
    do {
      this.noteOutages();
      const departures = this.departures;
      this.departures = [];
      for (const departure of departures) this.replaceEarly(departure);
      // What finds no room while the old pods linger is tried again when they have gone.
      if (departures.length > 0) this.arrivals = this.takeArrivals().filter((arrival) => !this.place(arrival, false));
      for (const departure of departures) this.finish(departure);
      for (const arrival of this.takeArrivals()) this.place(arrival, true);
      this.misfits.clear();
      this.endFailedJobs();
    } while (this.arrivals.length + this.departures.length > 0);
  }

  /** Gives the pods that were waiting before this step another chance. */
  retryPending(): void {
    const tried = new Set([...this.stranded.values()].map(({ uid }) => uid));
    const waiting = this.state.members(scopes.podsOn(undefined)).filter((pod) => isActive(pod) && !tried.has(pod.uid));
    for (const pod of waiting.sort((a, b) => b.spec.priority - a.spec.priority)) {
      if (unmodelledIn(this.state, pod, this.sandbox.profiles).some(({ trust }) => trust === 'NOTHING')) continue;
      this.place({ pod, footprint: resourcesOf(pod.spec.requests), reason: 'was pending' }, false);
    }
  }

  private depart(pod: Pod, cause: string, stop: Stop): Departure {
    const succession = successionOf(this.state, pod, stop);
    const footprint = footprintOf(this.state, pod);
    const lost = workLostWith(this.state, pod, stop);
    if (!lost) return { pod, succession, footprint, reason: cause };
    chargeJob(this.sandbox, pod, lost);
    if (lost.extent !== 'PROGRESS') this.lostWork.push({ subject: refOf(pod), reason: lost.reason });
    if (lost.extent === 'JOB' && pod.owner) this.failedJobs.push(ownerRef(pod.owner, pod.namespace));
    const reason = `${cause}; ${lost.reason}`;
    return { pod: lost.isCounted ? withFailureCounted(pod) : pod, succession, footprint, reason };
  }

  private endFailedJobs(): void {
    for (const job of this.failedJobs.splice(0))
      for (const pod of podsOf(this.state, job).filter(isActive)) this.delete(pod, 'its Job has failed', 'DELETION');
  }

  private takeArrivals(): Arrival[] {
    const { arrivals } = this;
    this.arrivals = [];
    return arrivals.sort((a, b) => b.pod.spec.priority - a.pod.spec.priority);
  }

  private replace({ pod, footprint, reason }: Departure): void {
    if (pod.owner?.kind === 'Job' && this.state.controller(ownerRef(pod.owner, pod.namespace))?.finished)
      this.moves.push(lossOf(pod, 'its Job has failed; nothing replaces it'));
    else this.arrivals.push({ pod: successorOf(this.sandbox, pod), predecessor: pod, footprint, reason });
  }

  /** A pod that was terminating already has had its replacement. */
  private replaceEarly(departure: Departure): void {
    const { pod, succession, reason } = departure;
    if (!isActive(pod)) return;
    if (succession === 'AT_ONCE') this.replace(departure);
    if (succession === 'NEVER') this.moves.push(lossOf(pod, `${reason}; nothing replaces it`));
  }

  private replaceLate(departure: Departure): void {
    const { pod, succession, reason } = departure;
    if (succession === 'WHEN_GONE' || succession === 'WHEN_STOPPED') this.replace(departure);
    if (succession === 'SAME_NODE' && isActive(pod) && this.state.node(pod.nodeName)) {
      const successor = { ...successorOf(this.sandbox, pod), nodeName: pod.nodeName };
      this.arrivals.push({ pod: successor, predecessor: pod, footprint: departure.footprint, reason });
    }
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
      removePod(this.sandbox, pod);
      this.replaceLate(departure);
    } else if (succession === 'WHEN_STOPPED' && this.state.node(pod.nodeName)?.ready) {
      this.sandbox.put({ ...terminating(this.state, pod), phase: 'Failed' });
      this.replaceLate(departure);
      this.block(pod, `stays Terminating because ${holder}`);
    } else if (succession === 'WHEN_GONE' || succession === 'WHEN_STOPPED' || succession === 'UNKNOWN') {
      this.block(
        pod,
        `stays Terminating because ${holder}; its ${pod.owner?.kind} makes no replacement until it is gone`,
      );
    } else if (this.state.node(pod.nodeName)?.ready) this.block(pod, `stays Terminating because ${holder}`);
  }

  /** Only on its final try does a pod that fits nowhere preempt, or stay pending. */
  private place(arrival: Arrival, isFinal: boolean): boolean {
    const { pod, predecessor, footprint, reason } = arrival;
    const known = this.misfits.get(pod.spec);
    const misfit = known && areAlike(known.decision.attempt.pod, pod) ? known : undefined;
    const decision = misfit?.decision ?? this.sandbox.decide(pod);
    if (decision.best.length === 0 && !isFinal) return false;
    const allowance = (budget: Budget): number => budgetStanding(this.state, budget).disruptionsAllowed;
    const failure = misfit?.failure ?? (decision.best.length === 0 ? failureOf(decision, allowance) : undefined);
    if (failure && !failure.preemption) this.misfits.set(pod.spec, { decision, failure });
    else this.misfits.clear();
    if (failure?.preemption) {
      for (const victim of failure.preemption.victims) this.erase(victim, `preempted by ${qualifiedName(pod)}`);
      this.noteOutages();
      return this.place({ ...arrival, pod: { ...pod, nominatedNodeName: failure.preemption.nodeName } }, true);
    }
    const why = failure ? `${reason}; ${failure.message}` : reason;
    const move = this.forecast.moveOf(predecessor ?? pod, predecessor?.nodeName, decision, why);
    this.moves.push(move);
    if (move.to === undefined) {
      const unscheduled = { reason: 'Unschedulable', message: failure?.message, sinceMs: this.state.position.timeMs };
      this.sandbox.put({ ...pod, nodeName: undefined, unscheduled });
      this.stranded.set(move, pod);
      return false;
    }
    const works = !(predecessor && isFaulty(predecessor)) && this.state.node(move.to)?.ready === true;
    const running = runningOn(this.state, pod, move.to, works);
    this.sandbox.put(running);
    assumeUsage(this.sandbox, running, footprint);
    this.starting.add(pod.uid);
    return true;
  }

  private noteOutages(): void {
    for (const pod of this.shaken.values()) {
      const group = servingGroupOf(this.state, pod);
      if (!group || this.state.controller(group)?.desired === 0) continue;
      const serves = podsOf(this.state, group).some((each) => isReady(each) && !this.starting.has(each.uid));
      if (!serves) this.outages.push(group);
    }
    this.shaken.clear();
  }
}
