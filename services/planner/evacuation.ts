import { spreadViolations } from '../analysis/index.js';
import {
  HOSTNAME_LABEL,
  isFinished,
  isTerminating,
  keyOf,
  type Node,
  type Pod,
  qualifiedName,
  type Ref,
  refOf,
  replicaGroupOf,
  workloadName,
  ZONE_LABEL,
} from '../kube/index.js';
import {
  evictionRefusal,
  failureOf,
  isFaulty,
  lossOf,
  type Obstacle,
  removePod,
  runningOn,
  servingGroupOf,
  successionOf,
  successorOf,
  whatHolds,
} from '../simulator/index.js';
import type { Draft } from './draft.js';
import { workloadGroup } from './groups.js';
import { allowsSurge, lastReadyOf, objectionToEviction } from './movability.js';
import type { Permissions } from './plan.js';
import { doubtAboutReplacement, objectionOfOrder } from './recovery.js';
import { preempts, type Wish } from './relocation.js';

/** The first pod of each workload, then the second of each: neighbours in this order can start side by side. */
function interleaved(pods: readonly Pod[]): Pod[] {
  const seen = new Map<string | undefined, number>();
  const turns = pods.map((pod) => {
    const turn = (seen.get(pod.owner?.name) ?? 0) + 1;
    seen.set(pod.owner?.name, turn);
    return { pod, turn };
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ pod }) => pod);
}

/** Empties the cordoned nodes of one round of a drain. */
export class Evacuation {
  readonly obstacles: Obstacle[] = [];
  /** The nodes that keep a pod. */
  readonly occupied: Set<string | undefined> = new Set();
  /** Replacements that fit nowhere until the nodes are back. */
  private readonly waiting: { readonly successor: Pod; readonly predecessor: Pod }[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly options: Permissions & { readonly comeBack: boolean },
    private readonly stillToCome: ReadonlySet<string>,
  ) {}

  empty(nodeNames: readonly string[]): void {
    const { state } = this.draft;
    const pods = nodeNames.flatMap((name) => state.podsOn(name));
    const leaving = pods.filter((pod) => !isFinished(pod) && successionOf(state, pod) !== 'SAME_NODE');
    // A pod may fit once another, which it must be with or which shares its budget, has moved.
    let homeless = interleaved(leaving);
    for (let before = Number.POSITIVE_INFINITY; homeless.length < before; ) {
      before = homeless.length;
      homeless = homeless.filter((pod) => !this.relocate(pod));
    }
    const rollBack = this.draft.sandbox.checkpoint();
    for (const pod of homeless) {
      const obstacle = this.obstacleToWaiting(pod);
      if (obstacle) this.keep(pod, obstacle);
      else this.suspend(pod);
    }
    rollBack();
    for (const pod of homeless) if (!this.occupied.has(pod.nodeName)) this.evictToWait(pod);
  }

  /** Places the waiting replacements, once the nodes have been uncordoned. */
  welcomeBack(): void {
    const { sandbox, state, agenda } = this.draft;
    for (const { successor, predecessor } of this.waiting) {
      const [best] = sandbox.decide(successor).best;
      const node = best === undefined ? undefined : sandbox.snapshot.nodes[best];
      if (!node) {
        const reason = `the replacement of ${qualifiedName(predecessor)} would not fit even once its node is back`;
        this.obstacles.push({ subject: refOf(predecessor), reason });
        continue;
      }
      sandbox.put(runningOn(state, successor, node.name, !isFaulty(predecessor)));
      if (!isFaulty(predecessor)) agenda.expect(successor, replicaGroupOf(state, predecessor) ?? refOf(predecessor));
    }
  }

  /** Before its first move, notes how evenly the pod's workload lay, and whether its new pods start. */
  private takeOn(pod: Pod): void {
    const { state, base, sandbox, groups, levelled, forecast } = this.draft;
    const workload = servingGroupOf(state, pod);
    const doubt = doubtAboutReplacement(base, pod);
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
    this.occupied.add(pod.nodeName);
    this.obstacles.push({ subject, reason: `${pod.nodeName} cannot be emptied: ${qualifiedName(pod)} ${reason}` });
  }

  /** Nodes that are done with first, and among them those with the fewest of its siblings. */
  private wishesFor(pod: Pod): Wish[] {
    const { state, sandbox, groups } = this.draft;
    const workload = replicaGroupOf(state, pod);
    const layout = workload && groups.layout(workloadGroup(sandbox, workload, HOSTNAME_LABEL));
    const rank = ({ name }: Node): number => layout?.get(name)?.length ?? 0;
    const accepts = ({ name }: Node): boolean => !this.stillToCome.has(name);
    const anywhere = { mayConcentrate: true };
    return [
      { accepts, rank },
      { accepts },
      { rank },
      {},
      { ...anywhere, accepts },
      anywhere,
      { ...anywhere, mayBendRules: true },
    ];
  }

  /** True when the pod needs nothing more: it has moved, is leaving by itself, or can never leave. */
  private relocate(pod: Pod): boolean {
    const { draft, options } = this;
    const { state, sandbox } = draft;
    if (isTerminating(pod)) {
      const holder = whatHolds(state, pod);
      if (holder) this.keep(pod, { reason: `stays Terminating because ${holder}` });
      else removePod(sandbox, pod);
      return true;
    }
    const objection = objectionToEviction(state, pod, options);
    if (objection) this.keep(pod, { reason: objection });
    if (objection || evictionRefusal(state, pod)) return objection !== undefined;
    if (successionOf(state, pod) === 'NEVER') {
      draft.agenda.evict({ move: lossOf(pod, 'its node is drained, and nothing replaces it'), interrupts: true });
      removePod(sandbox, pod);
      return true;
    }
    if (objectionOfOrder(state, pod)) return false;
    const alone = lastReadyOf(state, pod);
    const manners = alone ? [allowsSurge(state, pod), ...(options.downtime ? [false] : [])] : [false];
    return manners.some((startsReplacementFirst) => {
      const interrupts = alone !== undefined && !startsReplacementFirst;
      if (interrupts && !options.downtime) return false;
      const relocation = draft.relocation(pod, startsReplacementFirst);
      const held = draft.agenda.steering.map((name) => sandbox.snapshot.indexOf(name));
      const way = relocation.find(this.wishesFor(pod), { held });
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
    const isAlone = lastReadyOf(state, pod) !== undefined && !this.options.downtime;
    if (isAlone && !allowsSurge(state, pod))
      return { reason: "is its workload's only ready pod, and no replacement can be started first" };
    const relocation = this.draft.relocation(pod, isAlone);
    if (relocation.unsteered.best.length > 0) return { reason: String(relocation.find(this.wishesFor(pod))) };
    const { sandbox } = this.draft;
    const rollBack = sandbox.checkpoint();
    const decision = sandbox.decide(successorOf(sandbox, pod));
    const wouldPreempt = preempts(decision);
    const { message } = failureOf(decision, () => 0);
    rollBack();
    if (wouldPreempt) return { reason: 'fits on no other node, and its replacement would preempt other pods' };
    if (this.options.comeBack && !isAlone) return undefined;
    return {
      reason: `${isAlone ? "is its workload's only ready pod and " : ''}fits on no other node (${message.split('. ')[0]})`,
    };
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
    const interrupts = draft.noteInterruption(pod);
    this.takeOn(pod);
    const successor = this.suspend(pod);
    const move = lossOf(pod, `its replacement fits nowhere else, and waits for ${pod.nodeName} to come back`);
    draft.agenda.evict({ move, successor, interrupts });
    this.waiting.push({ successor, predecessor: pod });
  }
}
