import { spreadViolations } from '../analysis/index.js';
import {
  type ClusterState,
  isFinished,
  isTerminating,
  keyOf,
  type Pod,
  qualifiedName,
  type Ref,
  refOf,
  replicaGroupOf,
  workloadName,
  ZONE_LABEL,
} from '../kube/index.js';
import {
  answers,
  evictionRefusal,
  handOver,
  handoverOf,
  isFaulty,
  lossOf,
  type Obstacle,
  removePod,
  runningOn,
  servingGroupOf,
  successionOf,
  successorOf,
  whatHolds,
  workLostWith,
} from '../simulator/index.js';
import type { Draft } from './draft.js';
import { workloadGroup } from './groups.js';
import { lastReadyOf, objectionToEviction, objectionToSurge } from './movability.js';
import type { Permissions } from './plan.js';
import { objectionOfOrder } from './recovery.js';
import type { Wish } from './relocation.js';

/** The first pod of each workload, then the second of each: neighbours in this order can start side by side. */
export function interleaved(pods: readonly Pod[]): Pod[] {
  const seen = new Map<string | undefined, number>();
  const turns = pods.map((pod) => {
    const turn = (seen.get(pod.owner?.name) ?? 0) + 1;
    seen.set(pod.owner?.name, turn);
    return { pod, turn };
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ pod }) => pod);
}

/** How nodes are emptied. */
export interface Course extends Permissions {
  readonly comeBack: boolean;
  /** The order in which pods are moved. */
  inTurn(pods: readonly Pod[]): Pod[];
  wishesFor(pod: Pod): Wish[];
}

/** What keeps a node from being emptied. */
export interface Hold extends Obstacle {
  readonly nodeName: string;
}

/** The pods that must go for the node to count as empty. */
export function leaversOf(state: ClusterState, nodeName: string): Pod[] {
  return state.podsOn(nodeName).filter((pod) => !isFinished(pod) && successionOf(state, pod) !== 'SAME_NODE');
}

/** Empties cordoned nodes, side by side. */
export class Evacuation {
  readonly holds: Hold[] = [];
  /** Replacements that fit nowhere until the nodes are back. */
  private readonly waiting: { readonly successor: Pod; readonly predecessor: Pod }[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly course: Course,
  ) {}

  empty(nodeNames: readonly string[]): void {
    const { state } = this.draft;
    const leavers = (): Pod[] => nodeNames.flatMap((name) => leaversOf(state, name));
    this.awaitHandovers(leavers());
    const finishing = new Set(leavers().filter((pod) => this.isLeftToFinish(pod)));
    // A pod may fit once another, which it must be with or which shares its budget, has moved.
    let homeless = this.course.inTurn(leavers().filter((pod) => !finishing.has(pod)));
    for (let before = Number.POSITIVE_INFINITY; homeless.length < before; ) {
      before = homeless.length;
      homeless = homeless.filter((pod) => !this.relocate(pod));
    }
    this.awaitFinish([...finishing]);
    const rollBack = this.draft.sandbox.checkpoint();
    for (const pod of homeless) {
      const obstacle = this.obstacleToWaiting(pod);
      if (obstacle) this.keep(pod, obstacle);
      else this.suspend(pod);
    }
    rollBack();
    if (this.holds.length === 0) for (const pod of homeless) this.evictToWait(pod);
  }

  /** Places the waiting replacements, once the nodes have been uncordoned. Returns those that do not fit. */
  welcomeBack(): Obstacle[] {
    const { sandbox, state, agenda } = this.draft;
    const obstacles: Obstacle[] = [];
    for (const { successor, predecessor } of this.waiting) {
      const [best] = sandbox.choose(successor).best;
      const node = best === undefined ? undefined : sandbox.snapshot.nodes[best];
      if (!node) {
        const reason = `the replacement of ${qualifiedName(predecessor)} would not fit even once its node is back`;
        obstacles.push({ subject: refOf(predecessor), reason });
        continue;
      }
      sandbox.put(runningOn(state, successor, node.name, !isFaulty(predecessor)));
      if (!isFaulty(predecessor)) agenda.expect(successor, replicaGroupOf(state, predecessor) ?? refOf(predecessor));
    }
    return obstacles;
  }

  /** Before any eviction: should the operator not act, the drain has done nothing but cordon. */
  private awaitHandovers(pods: readonly Pod[]): void {
    const { state, sandbox, agenda, forecast } = this.draft;
    const held: Pod[] = [];
    for (const pod of pods) {
      const handover = evictionRefusal(state, pod) && handoverOf(state, pod);
      if (!handover) continue;
      handOver(sandbox, handover);
      held.push(pod);
      forecast.caveats.addAbout(
        `PodDisruptionBudget ${qualifiedName(handover.budget)}`,
        'an operator is assumed to move the role that it guards once the node is cordoned, or else the wait times out',
      );
    }
    agenda.onPods(
      'AWAIT_HANDOVER',
      held,
      (pod) => `Wait until the operator of ${qualifiedName(pod)} hands its role to another pod`,
    );
  }

  private isLeftToFinish(pod: Pod): boolean {
    const { state } = this.draft;
    const { loseWork, ownerless } = this.course;
    const mayBeEvicted = loseWork || (ownerless && !pod.owner);
    return !mayBeEvicted && answers(state, pod.nodeName) && workLostWith(state, pod) !== undefined;
  }

  private awaitFinish(pods: readonly Pod[]): void {
    const { state, sandbox, agenda } = this.draft;
    agenda.onPods(
      'AWAIT_FINISH',
      pods,
      (pod) => `Wait until ${qualifiedName(pod)} has finished: if evicted, it ${workLostWith(state, pod)?.reason}`,
    );
    for (const pod of pods) removePod(sandbox, pod);
  }

  /** Before its first move, notes how evenly the pod's workload lay, and whether its new pods start. */
  private takeOn(pod: Pod): void {
    const { state, base, sandbox, groups, doubts, levelled, forecast } = this.draft;
    const workload = servingGroupOf(state, pod);
    const doubt = doubts.about(pod);
    if (workload && doubt)
      forecast.caveats.addAbout(
        `${pod.namespace}/${workloadName(workload)}`,
        `replacements might not become ready, as ${doubt}`,
      );
    if (!workload || levelled.has(keyOf(workload))) return;
    const byZone = [...groups.layout(workloadGroup(sandbox, workload, ZONE_LABEL)).values()];
    const mostPerZone = byZone.reduce((most, { length }) => Math.max(most, length), 0);
    levelled.set(keyOf(workload), {
      workload,
      mostPerZone,
      keptConstraints: spreadViolations(base, workload).length === 0,
    });
  }

  private keep(pod: Pod, { subject = refOf(pod), reason }: { subject?: Ref; reason: string }): void {
    this.holds.push({ nodeName: pod.nodeName ?? '', subject, reason: `${qualifiedName(pod)} ${reason}` });
  }

  /** True when the pod needs nothing more: it has moved, is leaving by itself, or can never leave. */
  private relocate(pod: Pod): boolean {
    const { draft, course } = this;
    const { state, sandbox } = draft;
    if (isTerminating(pod)) {
      const holder = whatHolds(state, pod);
      if (holder) this.keep(pod, { reason: `stays Terminating because ${holder}` });
      else removePod(sandbox, pod);
      return true;
    }
    const objection = objectionToEviction(sandbox, pod, course);
    if (objection) this.keep(pod, { reason: objection });
    if (objection || evictionRefusal(state, pod)) return objection !== undefined;
    if (successionOf(state, pod) === 'NEVER') {
      draft.noteHarm(pod);
      draft.agenda.evict({ move: lossOf(pod, 'its node is drained, and nothing replaces it'), interrupts: true });
      removePod(sandbox, pod);
      return true;
    }
    if (objectionOfOrder(state, pod)) return false;
    const alone = lastReadyOf(state, pod);
    const manners = alone ? [!objectionToSurge(sandbox, pod), ...(course.downtime ? [false] : [])] : [false];
    return manners.some((startsReplacementFirst) => {
      const interrupts = alone !== undefined && !startsReplacementFirst;
      if (interrupts && !course.downtime) return false;
      const relocation = draft.relocation(pod, startsReplacementFirst);
      const held = draft.agenda.steering.map((name) => sandbox.snapshot.indexOf(name));
      const way = relocation.find(course.wishesFor(pod), { held });
      if (typeof way === 'string') return false;
      this.takeOn(pod);
      draft.commit(relocation, way, 'its node is drained', true);
      return true;
    });
  }

  /** Why a pod that could not be moved may not even be evicted to wait for its node. */
  private obstacleToWaiting(pod: Pod): { subject?: Ref; reason: string } | undefined {
    const { state } = this.draft;
    const refusal = evictionRefusal(state, pod);
    if (refusal) return { subject: refOf(refusal.budget), reason: `is held, as ${refusal.reason}` };
    const outOfOrder = objectionOfOrder(state, pod);
    if (outOfOrder) return { reason: outOfOrder };
    const isAlone = lastReadyOf(state, pod) !== undefined && !this.course.downtime;
    const interruption = isAlone && objectionToSurge(this.draft.sandbox, pod);
    if (interruption) return { reason: interruption };
    const relocation = this.draft.relocation(pod, isAlone);
    if (relocation.unsteered.best.length > 0) return { reason: String(relocation.find(this.course.wishesFor(pod))) };
    const { preempts, message } = relocation.misfit();
    if (preempts) return { reason: `fits on no other node, and its replacement would preempt other pods (${message})` };
    if (this.course.comeBack && !isAlone) return undefined;
    return { reason: `${isAlone ? "is its workload's only ready pod and " : ''}fits on no other node (${message})` };
  }

  private suspend(pod: Pod): Pod {
    const { sandbox } = this.draft;
    const successor = successorOf(sandbox, pod);
    removePod(sandbox, pod);
    sandbox.put(successor);
    return successor;
  }

  private evictToWait(pod: Pod): void {
    const { draft } = this;
    const interrupts = draft.noteHarm(pod);
    this.takeOn(pod);
    const successor = this.suspend(pod);
    const move = lossOf(pod, `its replacement fits nowhere else, and waits for ${pod.nodeName} to come back`);
    draft.agenda.evict({ move, successor, interrupts });
    this.waiting.push({ successor, predecessor: pod });
  }
}
