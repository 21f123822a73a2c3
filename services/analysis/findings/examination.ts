import { hash } from 'node:crypto';
import { type ClusterState, type Condition, type History, keyOf, type Ref, refOf } from '../../kube/index.js';
import type { Draft, Facts } from './draft.js';
import type { FindingKind } from './finding.js';
import { isSilenced } from './silencing.js';
import { after, continued, severityAt } from './stages.js';
import type { Thresholds } from './thresholds.js';

/** The conditions that hold just before a change, due or not. Lists are sorted by id. */
export interface OpenConditions {
  about(subject: Ref): readonly Condition[];
  ofKind(kind: string, tag?: string): readonly Condition[];
  hasAny(kind: string): boolean;
}

/** A new version of a condition, or its end when `condition` is absent. */
export interface ConditionUpdate {
  readonly id: string;
  readonly condition?: Condition;
}

export type Held<Own extends Facts> = Condition<Own> & { readonly facts: Own };

export function findingId(...parts: readonly (string | number | undefined)[]): string {
  return hash('sha256', parts.join('\n')).slice(0, 16);
}

/** One call of the fold: what the rules read, and what they conclude. There is one condition for each kind and subject. */
export class Examination {
  readonly state: ClusterState;
  readonly nowMs: number;
  private concluded: Map<string, Condition | undefined> | undefined;
  private changed: Map<string, ConditionUpdate> | undefined;
  private visited: Set<string> | undefined;

  constructor(
    readonly history: History,
    private readonly open: OpenConditions,
    readonly thresholds: Thresholds,
    /** Several changes are examined together, all against the state after the last. */
    readonly isBatch: boolean,
  ) {
    this.state = history.state;
    this.nowMs = history.position.timeMs;
  }

  get updates(): ConditionUpdate[] {
    return this.changed ? [...this.changed.values()] : [];
  }

  /** False when this batch has examined the subject already. Without one, it stands for a sweep over the whole kind. */
  isFirst(kind: FindingKind, subject?: Ref): boolean {
    if (!this.isBatch) return true;
    this.visited ??= new Set();
    return this.visited.size < this.visited.add(`${kind} ${subject && keyOf(subject)}`).size;
  }

  held<Own extends Facts>(kind: FindingKind, subject: Ref): Held<Own> | undefined {
    const key = this.concluded && `${kind} ${keyOf(subject)}`;
    const found =
      key && this.concluded?.has(key)
        ? this.concluded.get(key)
        : this.open.about(subject).find((each) => each.kind === kind);
    return found as Held<Own> | undefined;
  }

  /** As they were before this call. What runs at every record must narrow them by a tag. */
  allHeld<Own extends Facts>(kind: FindingKind, tag?: string): readonly Held<Own>[] {
    return this.open.ofKind(kind, tag) as readonly Held<Own>[];
  }

  holdsAny(kind: FindingKind): boolean {
    return this.open.hasAny(kind);
  }

  isShown(condition: Condition<unknown> | undefined): boolean {
    return condition !== undefined && severityAt(condition.stages, this.nowMs) !== undefined;
  }

  /** When something began that the twin has only now seen. A list has no past, so there the objects' own times tell. */
  began(listed: boolean, timesMs: () => readonly (number | undefined)[]): number {
    const latestMs = listed ? timesMs().reduce<number>((latest, each) => Math.max(latest, each ?? 0), 0) : 0;
    return latestMs > 0 ? Math.min(latestMs, this.nowMs) : this.nowMs;
  }

  /** When a standing fault is first shown. One that a list revealed is shown at once: a snapshot has no later moment. */
  shownFrom(sinceMs: number, listed: boolean, previous: Condition<unknown> | undefined): number {
    return listed || this.isShown(previous) ? this.nowMs : after(sinceMs, this.thresholds.blipSeconds);
  }

  /** Settles what `draftOf` says holds of a subject, once in a batch however many of its changes touch it. */
  review<Own extends Facts>(kind: FindingKind, subject: Ref, draftOf: () => Draft<Own> | undefined): void {
    if (this.isFirst(kind, subject)) this.settle(kind, subject, draftOf());
  }

  /** States what holds of a subject now, or that nothing does. */
  settle<Own extends Facts>(kind: FindingKind, subject: Ref, draft: Draft<Own> | undefined): void {
    const previous = this.held(kind, subject);
    if (!draft || (draft.lapsesAtMs ?? Infinity) <= this.nowMs) {
      if (previous) this.conclude(previous, undefined);
      return;
    }
    const wanted = isSilenced(this.state, kind, subject) ? [] : draft.stages;
    const isWithdrawn = this.isShown(previous) && !severityAt(wanted, this.nowMs);
    const kept = isWithdrawn || previous?.facts.variant !== draft.facts.variant ? undefined : previous;
    if (previous && !kept) this.conclude(previous, undefined);
    const condition: Condition = {
      kind,
      subject: refOf(subject),
      id: kept?.id ?? this.newId(kind, subject, draft.facts),
      onset: kept?.onset ?? this.history.position,
      stages: continued(kept?.stages ?? [], wanted, this.nowMs),
      lapsesAtMs: draft.lapsesAtMs,
      tags: draft.tags,
      facts: draft.facts,
    };
    if (!kept || JSON.stringify(kept) !== JSON.stringify(condition)) this.conclude(condition, condition);
  }

  private newId(kind: FindingKind, subject: Ref, { variant }: Facts): string {
    const uid = this.state.get(subject.kind, subject.namespace, subject.name)?.uid;
    const { sequence, timeMs } = this.history.position;
    return findingId(kind, keyOf(subject), uid, variant, sequence, timeMs);
  }

  private conclude({ id, kind, subject }: Condition, condition: Condition | undefined): void {
    this.concluded ??= new Map();
    this.changed ??= new Map();
    this.concluded.set(`${kind} ${keyOf(subject)}`, condition);
    this.changed.set(id, { id, condition });
  }
}
