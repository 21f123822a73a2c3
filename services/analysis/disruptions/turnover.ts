import {
  type Change,
  type Controller,
  type History,
  HOUR_MS,
  isActive,
  keyOf,
  MINUTE_MS,
  ownerRef,
  type Pod,
  type Ref,
  sameRef,
  scopes,
} from '../../kube/index.js';
import { rangeOf, recalled, WATCH_SKEW_MS } from './recall.js';
import { controllerChanges, isResize, wantedAfter } from './resizing.js';
import { isActiveAfter, signalOf } from './signals.js';

/** How one controller's pods came and went. Maps are by pod uid. */
export interface Turnover {
  /** The creation of the pod that took its place. */
  readonly successors: Map<string, Change<Pod>>;
  /** The departure of the pod whose place it took. */
  readonly predecessors: Map<string, Change<Pod>>;
  /** For a pod that left as surplus: the controller's change that made it so, where the window holds it. */
  readonly surplus: Map<string, Change<Controller> | undefined>;
  /** For a pod that replaces none: the controller's change that asked for more. */
  readonly extra: Map<string, Change<Controller> | undefined>;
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
class Ledger implements Turnover {
  readonly successors: Turnover['successors'] = new Map();
  readonly predecessors: Turnover['predecessors'] = new Map();
  readonly surplus: Turnover['surplus'] = new Map();
  readonly extra: Turnover['extra'] = new Map();
  /** Places to fill, by slot. A place that no known pod left is undefined. */
  private readonly vacancies = new Map<string, (Change<Pod> | undefined)[]>();
  private unexplained: Change<Pod> | undefined;
  private resizesSeen = 0;

  constructor(
    private readonly owner: Ref,
    private readonly active: Set<string>,
    private wanted: number | undefined,
    private readonly resizes: readonly Change<Controller>[],
  ) {
    this.fitVacancies();
  }

  follow(change: Change<Pod>): void {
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
    const { model } = change;
    const signal = signalOf(model);
    if (!signal && model.phase === 'Succeeded' && this.owner.kind === 'Job') return;
    // An audit log can show the replacement a moment before the request that caused it completes.
    const early = this.unexplained;
    if (early && signal !== 'DELETED' && change.timeMs - early.timeMs <= WATCH_SKEW_MS && this.isSurplus(this.wanted)) {
      this.unexplained = undefined;
      this.extra.delete(early.model.uid);
      this.pair(change, early);
      return;
    }
    const overtaken =
      signal === 'DELETED' ? this.overtakenResize(change, (wanted) => this.isSurplus(wanted)) : undefined;
    if (this.isSurplus(this.wanted)) this.surplus.set(model.uid, this.resizes[this.resizesSeen - 1]);
    else if (overtaken) this.surplus.set(model.uid, overtaken);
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
      );
      if (!isAsked) this.unexplained = change;
    }
  }

  private pair(departure: Change<Pod>, creation: Change<Pod>): void {
    this.successors.set(departure.model.uid, creation);
    this.predecessors.set(creation.model.uid, departure);
  }
}

function hasLapsed({ model, timeMs }: Change<Pod>, nowMs: number): boolean {
  if (model.owner?.kind === 'StatefulSet') return false;
  return nowMs - timeMs > (signalOf(model) === 'DELETED' ? DELETION_REFILL_MS : LOSS_REFILL_MS);
}

function isOwnedBy(pod: Pod, owner: Ref): boolean {
  return pod.owner !== undefined && sameRef(ownerRef(pod.owner, pod.namespace), owner);
}

const turnoverInHour = recalled(
  ({ owner, hour }: { owner: Ref; hour: number }) => `${hour} ${keyOf(owner)}`,
  (history, { owner, hour }): Turnover => {
    const [fromMs, toMs] = [(hour - 1) * HOUR_MS, (hour + 2) * HOUR_MS];
    const range = rangeOf(history, fromMs, toMs);
    const { state, position } = history.at(range.after);
    const scope = scopes.podsOwnedBy(owner);
    const active = state.members(scope).filter((pod) => isActive(pod) && isOwnedBy(pod, owner));
    const resizes = controllerChanges(history, owner, fromMs, toMs).filter(isResize);
    const ledger = new Ledger(owner, new Set(active.map(({ uid }) => uid)), state.controller(owner)?.desired, resizes);
    for (const change of history.changesIn([scope], { ...range, after: position.sequence })) ledger.follow(change);
    return ledger;
  },
);

/** The turnover of a pod's controller for at least an hour on either side of a change. Undefined for a bare pod. */
export function turnoverAround(history: History, { model, timeMs }: Change<Pod>): Turnover | undefined {
  const hour = Math.floor(timeMs / HOUR_MS);
  return model.owner && turnoverInHour(history, { owner: ownerRef(model.owner, model.namespace), hour });
}
