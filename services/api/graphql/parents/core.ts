// What resolvers are given. codegen.ts maps each exported `XParent` in this folder to the GraphQL type X.
import type {
  Coverage,
  Edit,
  Evidence,
  FieldChange,
  Gap,
  History,
  Node,
  Pod,
  Position,
  Ref,
  Resources,
  Taint,
} from '../../../kube/index.js';
import type { Entry } from '../../../projector/index.js';
import type { RecordedView, View } from '../../view.js';

export type ClusterParent = RecordedView;
export type SimulatedClusterParent = View;
export type CoverageParent = Coverage & { readonly history: History };
export type EditParent = Edit;
export type FieldChangeParent = FieldChange;
export type GapParent = Gap;
export type EvidenceParent = Evidence;

export interface NodeParent {
  readonly view: View;
  readonly node: Node;
  /** The record that deleted it, for a node that is gone from the view. */
  readonly deleted?: Position;
}

export interface PodParent {
  readonly view: View;
  readonly pod: Pod;
  /** The record that deleted it, for a pod that is gone from the view. */
  readonly deleted?: Position;
}

export interface WorkloadParent {
  readonly view: View;
  readonly workload: Ref;
}

export interface ChangeParent {
  readonly view: RecordedView;
  readonly entry: Entry;
  /** The entry stands for all that happened to its object since `previousSequence`. */
  readonly net?: true;
}

export interface FrameParent {
  readonly change: ChangeParent;
  readonly cluster: RecordedView;
}

export interface NodeSampleParent extends Position {
  readonly ready: boolean;
  readonly schedulable: boolean;
  readonly pressures: readonly string[];
  readonly taints: readonly Taint[];
  readonly pods: number;
  readonly requested: Resources;
  readonly usage?: Resources;
}
