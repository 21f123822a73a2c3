import type { Change, ClusterState, Evidence, History, Position, Ref, Stage } from '../../kube/index.js';
import type { NodeChange, PodChange } from './changes.js';
import type { Examination } from './examination.js';
import type { FindingCause, FindingKind } from './finding.js';

/** What a condition remembers. A rule adds what its words need and cannot read from the state again. */
export type Facts = {
  readonly sinceMs: number;
  readonly cause?: FindingCause;
  /** A condition with another variant is another finding, though its kind and subject are the same. */
  readonly variant?: string;
};

/** A condition as a rule sees it. With no stages it is only remembered, and never shown. */
export interface Draft<Own extends Facts = Facts> {
  readonly stages: readonly Stage[];
  readonly lapsesAtMs?: number;
  readonly facts: Own;
}

/** One finding, at a position where it held. */
export interface Case<Own extends Facts = Facts> {
  readonly history: History;
  readonly state: ClusterState;
  readonly subject: Ref;
  readonly facts: Own;
  readonly onset: Position;
  /** Up to the position asked about, which for a resolved finding is later. */
  readonly asked: History;
  /** The clock, or the moment at which the finding resolved. */
  readonly endMs: number;
}

/** A finding that would explain another, if it exists. */
export type Lead = readonly [kind: FindingKind, subject: Ref];

export interface Description {
  readonly summary: string;
  readonly remedy?: string;
  readonly related?: readonly Ref[];
  readonly affected?: readonly Ref[];
  readonly evidence: readonly Evidence[];
  readonly caveats?: readonly string[];
  /** Likeliest first. */
  readonly leads?: readonly Lead[];
}

/** One kind of finding: which changes make the fold look again, and how it is put into words when asked for. */
export interface Rule<Own extends Facts = Facts> {
  readonly kind: FindingKind;
  /** Once resolved it is described at its worst, because by its end most of what it was about has gone. */
  readonly fades?: true;
  onPod?(change: PodChange, exam: Examination): void;
  onNode?(change: NodeChange, exam: Examination): void;
  onOther?(change: Change, exam: Examination): void;
  describe(held: Case<Own>): Description;
}
