import {
  type ClusterState,
  groupBy,
  isTerminating,
  matchesNodeTerm,
  type Node,
  nodeRef,
  type Pod,
  qualifiedName,
  refOf,
} from '../../kube/index.js';
import {
  evictionRefusal,
  handoverOf,
  KARPENTER_KEEP,
  type Obstacle,
  unmodelledIn,
  workLostWith,
} from '../../simulator/index.js';
import type { Draft } from '../draft.js';
import { leaversOf } from '../evacuation.js';
import { objectionToEviction } from '../movability.js';
import type { Permissions } from '../plan.js';

/** A node that nothing holds but, perhaps, the want of another place for its pods. */
export interface Candidate {
  readonly node: Node;
  readonly index: number;
  /** Those that need a place. */
  readonly pods: readonly Pod[];
}

const CONTROL_PLANE_LABELS: readonly string[] = ['control-plane', 'master', 'etcd'].map(
  (role) => `node-role.kubernetes.io/${role}`,
);
const KEEPING_ANNOTATIONS: readonly string[] = [KARPENTER_KEEP, 'cluster-autoscaler.kubernetes.io/scale-down-disabled'];

function holdOfNode(node: Node): Obstacle | undefined {
  const annotation = KEEPING_ANNOTATIONS.find((name) => node.annotations?.[name] === 'true');
  if (annotation) return { subject: nodeRef(node.name), reason: `it has the annotation ${annotation}` };
  const isControlPlane = CONTROL_PLANE_LABELS.some((label) => Object.hasOwn(node.labels, label));
  return isControlPlane ? { subject: nodeRef(node.name), reason: 'it runs the control plane' } : undefined;
}

/** Nothing forces a consolidation, so it takes none of the chances that a drain must, and waits for no Job. */
function objectionTo({ state, doubts, sandbox }: Draft, pod: Pod, permissions: Permissions): string | undefined {
  const lost = permissions.loseWork ? undefined : workLostWith(state, pod);
  if (lost) return `has not finished, and if evicted ${lost.reason}`;
  const unknown = unmodelledIn(state, pod, sandbox.profiles).find(({ trust }) => trust === 'NOTHING');
  if (unknown) return `cannot be predicted (${unknown.reason})`;
  const doubt = doubts.about(pod);
  return (
    objectionToEviction(sandbox, pod, permissions) ?? (doubt && `might not be replaced by a ready pod, as ${doubt}`)
  );
}

function holdOfPods(draft: Draft, pods: readonly Pod[], permissions: Permissions): Obstacle | undefined {
  for (const pod of pods) {
    const objection = objectionTo(draft, pod, permissions);
    if (objection) return { subject: refOf(pod), reason: `${qualifiedName(pod)} ${objection}` };
    const refusal = evictionRefusal(draft.state, pod);
    if (refusal && !handoverOf(draft.state, pod))
      return { subject: refOf(refusal.budget), reason: `${qualifiedName(pod)} is held, as ${refusal.reason}` };
  }
  return undefined;
}

/** The node as a candidate, or what holds it. */
export function candidateOf(draft: Draft, node: Node, permissions: Permissions): Candidate | Obstacle {
  const pods = leaversOf(draft.state, node.name).filter((pod) => !isTerminating(pod));
  const index = draft.sandbox.snapshot.indexOf(node.name);
  return holdOfNode(node) ?? holdOfPods(draft, pods, permissions) ?? { node, index, pods };
}

/** Nodes of which one must stay, since only they can reach a claimed volume, whether or not a pod mounts it now. */
export interface Anchorage {
  readonly hold: Obstacle;
  readonly nodeNames: readonly string[];
}

export function anchoragesIn(state: ClusterState): Anchorage[] {
  const bound = state.list('PersistentVolumeClaim').flatMap((claim) => {
    const terms = claim.volumeName && state.get('PersistentVolume', undefined, claim.volumeName)?.nodeTerms;
    return terms ? { claim, terms } : [];
  });
  return [...groupBy(bound, ({ terms }) => JSON.stringify(terms)).values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ claim, terms }) => ({
      hold: { subject: refOf(claim), reason: `no other node can reach the volume of claim ${qualifiedName(claim)}` },
      nodeNames: state.nodes().flatMap((node) => (terms.some((term) => matchesNodeTerm(term, node)) ? node.name : [])),
    })),
  );
}
