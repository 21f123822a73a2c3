import type { Change, ClusterState, Evidence, History, Position, Ref } from '../../kube/index.js';
import type { NodeChange, PodChange } from './changes.js';
import type { Facts } from './draft.js';
import type { Examination } from './examination.js';
import type { Finding, FindingKind } from './finding.js';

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

/** A finding that would explain another, if it exists. A subject that is costly to find waits until likelier leads have failed. */
export type Lead = readonly [kind: FindingKind, subject: Ref | (() => Ref)];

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

/** The part that a kind of finding plays in an incident. */
export interface Traits {
  /** It sets the stage, and has done no harm by itself. */
  readonly isRisk?: true;
  /** Mending its cause mends it. */
  readonly isSymptom?: true;
  /** It tells of something that happened, and stays open for a while after. Others end with the state they describe. */
  readonly isEvent?: true;
  /** Where it begins with an eviction, on the lost node or the victims, it is part of that. */
  readonly followsLoss?: true;
  /** It affects every unfinished pod on its node, so whom it affects is known without its words. */
  readonly affectsWholeNode?: true;
  /** What it means for the workloads that it affects. */
  readonly effect?: string;
  /** What keeps it from arising; its remedy ends one that has. `names` are the subjects of all that are alike. */
  lesson?(finding: Finding, names: string): string | undefined;
}

/** One kind of finding: which changes make the fold look again, and how it is put into words when asked for. */
export interface Rule<Own extends Facts = Facts> extends Traits {
  readonly kind: FindingKind;
  /** A heading, such as "The loss of node-1". `name` is the subject's, with its namespace. */
  title(name: string, subject: Ref): string;
  /** Once resolved it is described at its worst, because by its end most of what it was about has gone. */
  readonly fades?: true;
  onPod?(change: PodChange, exam: Examination): void;
  onNode?(change: NodeChange, exam: Examination): void;
  onOther?(change: Change, exam: Examination): void;
  describe(held: Case<Own>): Description;
}
