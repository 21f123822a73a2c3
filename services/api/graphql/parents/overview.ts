import type { Node, Pod, Ref } from '../../../kube/index.js';
import type { View } from '../../view.js';
import type { PodHealth } from '../generated/schema.js';
import type { EvictionCascadeParent } from './incidents.js';

export interface MapPod {
  readonly pod: Pod;
  readonly health: PodHealth;
}

export interface MapPodsParent {
  readonly map: ClusterMapParent;
  readonly nodeName?: string;
  readonly pods: readonly MapPod[];
}

export interface MapNodeParent {
  readonly map: ClusterMapParent;
  readonly node: Node;
}

/** Each part is worked out once, when it is first asked for. */
export interface ClusterMapParent {
  readonly view: View;
  /** Without a node: those that have none that is known. */
  podsOn(nodeName: string | undefined): readonly MapPod[];
  departedFrom(nodeName: string | undefined): readonly Pod[];
  pods(): readonly MapPod[];
  /** As `deployment/web`. */
  workloadOf(pod: Pod): string | null;
}

export interface SearchHitParent {
  readonly subject: Ref;
  readonly deleted: boolean;
}

export interface CascadePartParent {
  readonly cascade: EvictionCascadeParent;
  readonly culprit: boolean;
}
