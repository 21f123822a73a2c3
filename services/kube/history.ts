import type { ClusterState } from './cluster-state.js';
import type { Edit } from './edit.js';
import { formatTime, listOf } from './format.js';
import { isMinorKind } from './kinds.js';
import type { Manifest } from './manifest.js';
import type { Model, ModelOf } from './model.js';
import type { Position } from './recorded.js';
import type { Recording } from './recording.js';
import { type Ref, refOf } from './ref.js';
import type { Scope } from './scope.js';

export type ChangeType = 'ADDED' | 'MODIFIED' | 'DELETED';

export type Json = string | number | boolean | null | undefined | readonly Json[] | { readonly [key: string]: Json };

/** One record of the log, as models. */
export interface Change<Of extends Model = Model> extends Position {
  /** ADDED is the first record of a uid, whatever the source called it. */
  readonly type: ChangeType;
  /** After the change; for DELETED, as last seen. */
  readonly model: Of;
  /** The version before, of the same uid. */
  readonly before?: Of;
  readonly actor?: string;
  /** Learnt from a list, a dump or a baseline: it happened at some unknown earlier time. */
  readonly listed: boolean;
}

export interface Gap {
  readonly fromMs: number;
  /** Absent while it lasts. */
  readonly toMs?: number;
  readonly kinds: readonly string[];
  readonly reason: string;
  /** The record that first told of it. */
  readonly sequence: number;
}

export interface Coverage {
  readonly fromMs: number;
  readonly toMs: number;
  readonly kinds: readonly string[];
  readonly gaps: readonly Gap[];
}

/** A fact in the log that a conclusion rests on. */
export interface Evidence extends Position {
  readonly subject: Ref;
  readonly summary: string;
}

/** A rare event that the fold notes as it passes, so that finding it later needs no scan. */
export interface Mark<Data = Json> extends Position {
  readonly topic: string;
  readonly key: string;
  readonly data: Data;
}

export type Severity = 'INFO' | 'WARNING' | 'CRITICAL';

export interface Stage {
  readonly severity: Severity;
  /** It has this severity once the log's clock has reached this time. */
  readonly dueMs: number;
}

/** What the fold keeps of a finding: that something holds, and when it starts to count. Its words are made when asked. */
export interface Condition<Facts = Json> {
  readonly kind: string;
  readonly subject: Ref;
  /** The same for every version of one finding. */
  readonly id: string;
  /** The record at which it was first seen to hold. */
  readonly onset: Position;
  /** By due time. It is invisible before the first. */
  readonly stages: readonly Stage[];
  /** It resolves by itself when the clock reaches this time. */
  readonly lapsesAtMs?: number;
  /** Names besides its subject under which the fold can look it up. */
  readonly tags?: readonly string[];
  readonly facts?: Facts;
}

/** One version of a condition, and the stretch of the log over which it held. */
export interface ConditionSpan<Facts = Json> {
  readonly condition: Condition<Facts>;
  readonly from: Position;
  /** The record that replaced or ended it. Absent while it holds. */
  readonly until?: Position;
}

/** Sequences above `after`, up to `upTo` or else the position. */
export interface Range {
  readonly after?: number;
  readonly upTo?: number;
  readonly limit?: number;
  readonly newestFirst?: boolean;
}

/** One cluster's past up to a position. Nothing read through it comes from a later record. */
export interface History {
  readonly cluster: string;
  readonly position: Position;
  /** The oldest position that can be asked for. */
  readonly start: Position;
  readonly state: ClusterState;
  /** One object for all positions that show the same records to the same caller. What serves several is kept under it. */
  readonly origin: object;

  /** The same history, ending at the last record at or before `sequence`, and no earlier than `start`. */
  at(sequence: number): History;
  /** The last record at or before the time. Undefined before `start`. */
  positionAt(timeMs: number): Position | undefined;
  /** The first record at or after the time: where something due then begins to count. */
  positionFrom(timeMs: number): Position | undefined;
  coverage(): Coverage;
  /** It reads the log. */
  recording(): Recording;

  /** The stored manifest of this version, hidden values apart. It may cost a millisecond: it is read from the log. */
  manifestOf(model: Model): Manifest | undefined;
  /** The change that a record made, if it made one to a model. */
  change(sequence: number): Change | undefined;
  /** Changes to every object that bore this name. */
  changesTo<Kind extends string>(ref: Ref<Kind>, range?: Range): Change<ModelOf<Kind>>[];
  /** Changes, in the range, to every object that was in one of the scopes at some moment of the range. */
  changesIn<Member extends Model>(scopes: readonly Scope<Member>[], range?: Range): Change<Member>[];
  /** The last change of each object that was in the scope at `since` or at any later position, by name and then age. */
  lastSeenIn<Member extends Model>(scope: Scope<Member>, since?: number): Change<Member>[];
  /** The last change of one object, deleted or not. */
  lastSeen<Kind extends string>(ref: Ref<Kind>, uid?: string): Change<ModelOf<Kind>> | undefined;

  /** The edits of every object that bore this name. A deleted namespace's objects have none for that: it has one. */
  editsOf(ref: Ref, range?: Range): Edit[];
  /** Those of the Namespace itself included. Without a namespace: all, of cluster-wide objects too. */
  editsIn(namespace: string | undefined, range?: Range): Edit[];

  /** Without a key: the whole topic. */
  marks<Data>(topic: string, key: string | undefined, range?: Range): Mark<Data>[];

  /**
   * The spans that held at `since` (default: the position) or later, oldest first. Those that never came due are left
   * out, and so are those that had lapsed by `since`.
   */
  conditions(filter?: { readonly since?: number; readonly subject?: Ref; readonly id?: string }): ConditionSpan[];
}

export function evidenceOf(model: Model, summary: string): Evidence {
  const isAboutNode = model.kind === 'NodeSilence' || model.kind === 'NodeMetrics';
  const subject =
    model.kind === 'Event'
      ? model.about
      : { ...model, kind: isAboutNode ? 'Node' : model.kind === 'PodMetrics' ? 'Pod' : model.kind };
  return { sequence: model.sequence, timeMs: model.timeMs, subject: refOf(subject), summary };
}

const MOST_GAP_CAVEATS = 5;

/** A sentence for each gap in these kinds that an answer about this stretch of time crosses. */
export function gapCaveats(
  history: History,
  fromMs: number,
  toMs: number,
  kinds: readonly string[] = ['Pod', 'Node'],
): string[] {
  const crossed = history
    .coverage()
    .gaps.filter(
      (gap) => gap.fromMs <= toMs && (gap.toMs ?? Infinity) > fromMs && gap.kinds.some((kind) => kinds.includes(kind)),
    );
  const caveats = crossed.slice(0, MOST_GAP_CAVEATS).map((gap) => {
    const stretch =
      gap.toMs === undefined
        ? `since ${formatTime(gap.fromMs)}`
        : `from ${formatTime(gap.fromMs)} to ${formatTime(gap.toMs)}`;
    const whose = gap.kinds.every(isMinorKind) ? ` of ${listOf(gap.kinds)}` : '';
    return `The record${whose} has a gap ${stretch} (${gap.reason}): changes in it may be missing or dated late.`;
  });
  return crossed.length > MOST_GAP_CAVEATS
    ? [...caveats, `It has ${crossed.length - MOST_GAP_CAVEATS} more gaps: see coverage.`]
    : caveats;
}
