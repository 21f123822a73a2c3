import {
  type Budget,
  isActive,
  isTerminating,
  type Pod,
  type PodSpec,
  podWith,
  type Resources,
  resourcesOf,
  scopes,
} from '../kube/index.js';
import { defaultedPod, refusalToCreate } from './admission/admit.js';
import { budgetStanding } from './budgets.js';
import type { Forecast } from './move.js';
import type { Outcome } from './outcome.js';
import { pinnedNodeOf } from './placement.js';
import { answers, assumeUsage, isSimulated, runningOn } from './pod-life.js';
import { attachConflict, bindClaims } from './provisioning.js';
import type { Sandbox } from './sandbox.js';
import type { Choice } from './scheduler/cycle.js';
import { type Failure, failureOf } from './scheduler/failure.js';
import { unmodelledIn } from './unmodelled.js';

export interface Arrival {
  readonly pod: Pod;
  readonly reason: string;
  readonly predecessor?: Pod;
  /** Of a pod that a rollout makes: see `Outcome`. */
  readonly slot?: string;
  /** What it will use. By default its requests. */
  readonly footprint?: Resources;
  /** Its containers will not become ready. */
  readonly isFaulty?: boolean;
  /** It was waiting before this step, so its staying so is no news. */
  readonly wasPending?: true;
}

interface Misfit {
  readonly pod: Pod;
  readonly choice: Choice;
}

/** For two pods of one spec. */
function areAlike(a: Pod, b: Pod): boolean {
  const traits = (pod: Pod): string => JSON.stringify([pod.namespace, pod.owner, pod.labels, pod.nodeName]);
  const sharesParts = a.owner === b.owner && a.labels === b.labels;
  return sharesParts ? a.namespace === b.namespace && a.nodeName === b.nodeName : traits(a) === traits(b);
}

/** Only such a pod can be helped by the arrival of another. */
function mindsOthers({ pod: { spec } }: Arrival): boolean {
  return spec.requiredAffinity !== undefined || spec.spreadConstraints?.some(({ required }) => required) === true;
}

function byPriority(a: Arrival, b: Arrival): number {
  return b.pod.spec.priority - a.pod.spec.priority;
}

/** The way of new pods through admission, the scheduler's queue and the kubelet. */
export class Arrivals {
  /** Placed in this round: they have a node, but do not serve yet. */
  readonly starting: Set<string> = new Set();
  private fresh: Arrival[] = [];
  /** Those that fitted nowhere, oldest first. */
  private waiting: Arrival[];
  /** Those that have a node and cannot start there, and why not. */
  private readonly stalled = new Map<Arrival, string>();
  private hasFreedRoom = true;
  private hasPlaced = false;
  /** Pods that fitted nowhere since anything last moved. Their replicas need not be tried. */
  private readonly misfits = new Map<PodSpec, Misfit>();
  /** For as long, what the scheduler says of them. Other pods that every node judges alike get the same. */
  private readonly failures = new Map<string | Choice, Failure>();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly forecast: Forecast,
    private readonly outcome: Outcome,
    private readonly preempt: (victims: readonly Pod[], preemptor: Pod) => void,
  ) {
    const { state, profiles } = sandbox;
    const isForeseeable = (pod: Pod): boolean =>
      isSimulated(pod) || unmodelledIn(state, pod, profiles).every(({ trust }) => trust !== 'NOTHING');
    this.waiting = state
      .members(scopes.podsOn(undefined))
      .filter((pod) => isActive(pod) && isForeseeable(pod))
      .map((pod) => ({
        pod: podWith(pod, { nodeName: pinnedNodeOf(state, pod) }),
        reason: 'was pending',
        wasPending: true,
      }));
  }

  get isBusy(): boolean {
    return this.fresh.length > 0 || this.waiting.some((arrival) => this.deservesRetry(arrival));
  }

  noteRoomFreed(): void {
    this.hasFreedRoom = true;
    this.forgetMisfits();
  }

  /** The step is about these pods' workload, so it tells of them even if they only go on waiting. */
  follow(pods: readonly Pod[], slot: string): void {
    const uids = new Set(pods.map(({ uid }) => uid));
    this.waiting = this.waiting.map((each) =>
      uids.has(each.pod.uid) ? { ...each, slot, wasPending: undefined } : each,
    );
  }

  /** Creates the pod, or says why the API server refuses to. */
  admit(arrival: Arrival): string | undefined {
    const { sandbox } = this;
    const pod = defaultedPod(sandbox, arrival.pod);
    const refusal = refusalToCreate(sandbox, pod);
    if (refusal) return refusal;
    // Until it is placed only rollouts and quotas look for it, and the loss of a zone makes tens of thousands.
    if (arrival.slot !== undefined || sandbox.state.list('ResourceQuota', pod.namespace).length > 0)
      sandbox.put(podWith(pod, { nodeName: undefined }));
    this.fresh.push(pod === arrival.pod ? arrival : { ...arrival, pod });
    return undefined;
  }

  /** While old pods linger. What finds no room is tried again when they have gone. */
  placeEarly(): void {
    const left = this.takeFresh().filter((arrival) => !this.place(arrival, false));
    this.fresh = [...left, ...this.fresh];
  }

  placeAll(): void {
    const due = this.waiting.filter((arrival) => this.deservesRetry(arrival));
    this.waiting = this.waiting.filter((arrival) => !this.deservesRetry(arrival));
    this.hasFreedRoom = this.hasPlaced = false;
    this.forgetMisfits();
    for (const arrival of [...due.filter(({ pod }) => this.isWanted(pod)), ...this.takeFresh()].sort(byPriority))
      if (!this.place(arrival, true)) this.waiting.push(arrival);
    for (const arrival of [...this.stalled.keys()]) {
      this.stalled.delete(arrival);
      if (this.isWanted(arrival.pod)) this.start(arrival, arrival.pod.nodeName ?? '');
    }
  }

  /** What the node's kubelet makes of a pod that is bound there. */
  start(arrival: Arrival, nodeName: string): void {
    const { sandbox } = this;
    const { pod, footprint = resourcesOf(pod.spec.requests), isFaulty } = arrival;
    const conflict = pod.spec.claimNames && attachConflict(sandbox, pod, nodeName);
    if (conflict) {
      const bound = podWith(pod, { nodeName, unscheduled: undefined });
      if (sandbox.state.pod(pod.namespace, pod.name)?.nodeName !== nodeName) sandbox.put(bound);
      this.stalled.set({ ...arrival, pod: bound }, conflict);
      return;
    }
    const running = runningOn(sandbox.state, pod, nodeName, !isFaulty && answers(sandbox.state, nodeName));
    sandbox.put(running);
    assumeUsage(sandbox, running, footprint);
    this.starting.add(pod.uid);
  }

  blockStalled(): void {
    for (const [{ pod }, conflict] of this.stalled)
      this.outcome.block(pod, `cannot start on ${pod.nodeName}: ${conflict}`);
  }

  private deservesRetry(arrival: Arrival): boolean {
    return this.hasFreedRoom || (this.hasPlaced && mindsOthers(arrival));
  }

  private isWanted({ namespace, name, uid }: Pod): boolean {
    const present = this.sandbox.state.pod(namespace, name);
    return present?.uid === uid && isActive(present);
  }

  private takeFresh(): Arrival[] {
    return this.fresh.splice(0).sort(byPriority);
  }

  private forgetMisfits(): void {
    if (this.misfits.size === 0) return;
    this.misfits.clear();
    this.failures.clear();
  }

  private failureFor(choice: Choice): Failure {
    const { spec, nominatedNodeName } = choice.attempt.pod;
    const traits = [choice.filterKey, spec.priority, spec.neverPreempts, spec.schedulerName, nominatedNodeName];
    const key = choice.filterKey === undefined ? choice : traits.join('|');
    const allowance = (budget: Budget): number => budgetStanding(this.sandbox.state, budget).disruptionsAllowed;
    const failure = this.failures.get(key) ?? failureOf(choice, allowance);
    this.failures.set(key, failure);
    return failure;
  }

  private misfitLike(pod: Pod): Misfit | undefined {
    const known = this.misfits.get(pod.spec);
    return known && areAlike(known.pod, pod) ? known : undefined;
  }

  /** Whether the pod got a node. Only on its final try is one that fits nowhere told of. */
  private place(arrival: Arrival, isFinal: boolean): boolean {
    const { sandbox } = this;
    const { pod, wasPending } = arrival;
    const known = this.misfitLike(pod);
    const choice = known?.choice ?? sandbox.choose(pod);
    if (choice.best.length > 0) {
      const nodeName = this.report(arrival, choice, arrival.reason) ?? '';
      this.forgetMisfits();
      this.hasPlaced = true;
      bindClaims(sandbox, pod, nodeName);
      this.start(arrival, nodeName);
      return true;
    }
    if (!known) this.misfits.set(pod.spec, { pod, choice });
    const isNews = isFinal && !wasPending;
    // The real scheduler has had its chance to preempt for a pod that it has left pending.
    const mayPreempt = pod.spec.priority > sandbox.snapshot.priorityFloor && (!wasPending || isSimulated(pod));
    if (!isNews && !mayPreempt) return false;
    const { message, preemption } = this.failureFor(choice);
    if (preemption && (isFinal || !preemption.victims.some(isTerminating))) {
      this.preempt(preemption.victims, pod);
      return this.place({ ...arrival, pod: podWith(pod, { nominatedNodeName: preemption.nodeName }) }, true);
    }
    if (!isNews) return false;
    this.report(arrival, choice, `${arrival.reason}; ${message}`);
    const unscheduled = { reason: 'Unschedulable', message, sinceMs: sandbox.state.position.timeMs };
    sandbox.put(podWith(pod, { nodeName: undefined, unscheduled }));
    return false;
  }

  private report({ pod, predecessor, slot }: Arrival, choice: Choice, reason: string): string | undefined {
    const move = this.forecast.moveOf(predecessor ?? pod, predecessor?.nodeName, choice, reason);
    this.outcome.noteArrival(pod, move, slot);
    return move.to;
  }
}
