import {
  type Change,
  type Controller,
  isActive,
  MINUTE_MS,
  ownerRef,
  type Pod,
  type Position,
  partitionPoint,
  type Ref,
  sameRef,
} from '../../kube/index.js';
import { DatedMap, type Lookup } from './dated-map.js';
import { WATCH_SKEW_MS } from './recall.js';
import { wantedAfter } from './resizing.js';
import { isActiveAfter, signalOf } from './signals.js';

/** How one controller's pods came and went. All is by pod uid. */
export interface Turnover {
  /** The creation of the pod that took its place. */
  readonly successors: Lookup<Change<Pod>>;
  /** The departure of the pod whose place it took. */
  readonly predecessors: Lookup<Change<Pod>>;
  /** For a pod that left as surplus: the controller's change that made it so, where the window holds it. */
  readonly surplus: Lookup<Change<Controller> | undefined>;
  /** For a pod that replaces none: the controller's change that asked for more. */
  readonly extra: Lookup<Change<Controller> | undefined>;
}

/** Where the wanted number is unknown, a deletion that is not made good within this time was a scale-down. */
const DELETION_REFILL_MS = MINUTE_MS;
/** A Job backs off for up to six minutes. */
const LOSS_REFILL_MS = 10 * MINUTE_MS;

/** A StatefulSet refills a name, a DaemonSet a node, and any other controller a count. */
function slotOf(pod: Pod): string {
  if (pod.owner?.kind === 'StatefulSet') return pod.name;
  if (pod.owner?.kind !== 'DaemonSet') return '';
  return pod.nodeName ?? pod.spec.requiredNodeTerms?.[0]?.fields[0]?.values[0] ?? '';
}

/** Kubernetes does not record which pod replaces which. This pairs them first in, first out. */
export class Ledger {
  private readonly successors = new DatedMap<Change<Pod>>();
  private readonly predecessors = new DatedMap<Change<Pod>>();
  private readonly surplus = new DatedMap<Change<Controller> | undefined>();
  private readonly extra = new DatedMap<Change<Controller> | undefined>();
  private readonly active: Set<string>;
  private readonly resizes: Change<Controller>[] = [];
  /** Places to fill, by slot. A place that no known pod left is undefined. */
  private readonly vacancies = new Map<string, (Change<Pod> | undefined)[]>();
  private unexplained: Change<Pod> | undefined;
  private resizesSeen = 0;
  /** Of pods: what it would cost to fill in again. */
  versionsRead: number;

  constructor(
    private readonly owner: Ref,
    pods: readonly Pod[],
    private wanted: number | undefined,
  ) {
    this.versionsRead = pods.length;
    this.active = new Set(pods.filter((pod) => isActive(pod) && isOwnedBy(pod, owner)).map(({ uid }) => uid));
    this.fitVacancies();
  }

  get activeCount(): number {
    return this.active.size;
  }

  at(sequence: number): Turnover {
    return {
      successors: this.successors.at(sequence),
      predecessors: this.predecessors.at(sequence),
      surplus: this.surplus.at(sequence),
      extra: this.extra.at(sequence),
    };
  }

  /** Whether a resize that is recorded after a position may explain a pod's change up to it. */
  hasResizeJustAfter({ sequence, timeMs }: Position): boolean {
    const next = this.resizes[partitionPoint(this.resizes, (each) => each.sequence <= sequence)];
    return next !== undefined && next.timeMs <= timeMs + WATCH_SKEW_MS;
  }

  /** A stretch's resizes must come before its pods' changes are followed. */
  expect(resize: Change<Controller>): void {
    this.resizes.push(resize);
  }

  /** Passes over the pods of other owners. */
  follow(change: Change<Pod>): void {
    this.versionsRead++;
    for (let next = this.resizes[this.resizesSeen]; next && next.sequence < change.sequence; ) {
      this.wanted = wantedAfter(next);
      this.fitVacancies();
      next = this.resizes[++this.resizesSeen];
    }
    const { uid } = change.model;
    const counts = isActiveAfter(change) && isOwnedBy(change.model, this.owner);
    if (counts === this.active.has(uid)) return;
    if (!change.listed && !counts) this.depart(change);
    if (!change.listed && counts && !change.before) this.arrive(change);
    if (counts) this.active.add(uid);
    else this.active.delete(uid);
    this.fitVacancies();
  }

  private fitVacancies(): void {
    if (this.wanted === undefined || this.owner.kind === 'StatefulSet' || this.owner.kind === 'DaemonSet') return;
    this.queueOf('').length = Math.min(Math.max(this.wanted - this.active.size, 0), 2 ** 31);
  }

  private queueOf(slot: string): (Change<Pod> | undefined)[] {
    const queue = this.vacancies.get(slot) ?? [];
    this.vacancies.set(slot, queue);
    return queue;
  }

  /** The controller's first change that would explain this record, among those that may in truth have come before it. */
  private overtakenResize(
    { timeMs }: Change<Pod>,
    explains: (wanted: number) => boolean,
  ): Change<Controller> | undefined {
    for (let index = this.resizesSeen; ; index++) {
      const resize = this.resizes[index];
      if (!resize || resize.timeMs > timeMs + WATCH_SKEW_MS) return undefined;
      if (explains(wantedAfter(resize) ?? this.active.size)) return resize;
    }
  }

  private depart(change: Change<Pod>): void {
    const { model, sequence } = change;
    const signal = signalOf(model);
    if (!signal && model.phase === 'Succeeded' && this.owner.kind === 'Job') return;
    // An audit log can show the replacement a moment before the request that caused it completes.
    const early = this.unexplained;
    if (early && signal !== 'DELETED' && change.timeMs - early.timeMs <= WATCH_SKEW_MS && this.isSurplus(this.wanted)) {
      this.unexplained = undefined;
      this.extra.set(early.model.uid, undefined, sequence);
      this.pair(change, early);
      return;
    }
    const overtaken =
      signal === 'DELETED' ? this.overtakenResize(change, (wanted) => this.isSurplus(wanted)) : undefined;
    if (this.isSurplus(this.wanted)) this.surplus.set(model.uid, this.resizes[this.resizesSeen - 1], sequence);
    else if (overtaken) this.surplus.set(model.uid, overtaken, sequence);
    else this.queueOf(slotOf(model)).push(change);
  }

  /** A DaemonSet's wanted number is only its status, which trails the nodes. */
  private isSurplus(wanted: number | undefined): boolean {
    return wanted !== undefined && this.active.size > wanted && (this.owner.kind !== 'DaemonSet' || wanted === 0);
  }

  private arrive(change: Change<Pod>): void {
    const queue = this.queueOf(slotOf(change.model));
    while (this.wanted === undefined && queue[0] && hasLapsed(queue[0], change.timeMs)) queue.shift();
    const isWanted = queue.length > 0;
    const departure = queue.shift();
    if (departure) this.pair(departure, change);
    else {
      const latest = this.resizes[this.resizesSeen - 1];
      const isAsked = isWanted || this.active.size < (this.wanted ?? 0);
      this.extra.set(
        change.model.uid,
        isAsked ? latest : this.overtakenResize(change, (wanted) => wanted > this.active.size),
        change.sequence,
      );
      if (!isAsked) this.unexplained = change;
    }
  }

  private pair(departure: Change<Pod>, creation: Change<Pod>): void {
    const sequence = Math.max(departure.sequence, creation.sequence);
    this.successors.set(departure.model.uid, creation, sequence);
    this.predecessors.set(creation.model.uid, departure, sequence);
  }
}

function hasLapsed({ model, timeMs }: Change<Pod>, nowMs: number): boolean {
  if (model.owner?.kind === 'StatefulSet') return false;
  return nowMs - timeMs > (signalOf(model) === 'DELETED' ? DELETION_REFILL_MS : LOSS_REFILL_MS);
}

function isOwnedBy(pod: Pod, owner: Ref): boolean {
  return pod.owner !== undefined && sameRef(ownerRef(pod.owner, pod.namespace), owner);
}
