// Upstream: pkg/scheduler/framework/plugins/podtopologyspread/common.go, and helper/spread.go.
import {
  type ClusterState,
  HOSTNAME_LABEL,
  labelValue,
  matches,
  ownerRef,
  type Pod,
  type Requirement,
  type Selector,
  type SpreadConstraint,
  selectorOfLabels,
  ZONE_LABEL,
} from '../../kube/index.js';
import type { Attempt } from './plugin.js';

const BUILT_IN_CONSTRAINTS: readonly SpreadConstraint[] = [
  { topologyKey: HOSTNAME_LABEL, maxSkew: 3, required: false, honorsNodeAffinity: true, honorsTaints: false },
  { topologyKey: ZONE_LABEL, maxSkew: 5, required: false, honorsNodeAffinity: true, honorsTaints: false },
];
const SPREADING_OWNER_KINDS: readonly string[] = ['ReplicaSet', 'ReplicationController', 'StatefulSet'];
const LABELS_OF_ONE_POD: readonly string[] = [
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  'controller-revision-hash',
];

function ownerSelector(state: ClusterState, pod: Pod): Selector {
  if (!pod.owner || !SPREADING_OWNER_KINDS.includes(pod.owner.kind)) return [];
  const controller = state.controller(ownerRef(pod.owner, pod.namespace));
  if (controller || state.covers(pod.owner.kind)) return controller?.selector ?? [];
  // The real scheduler could read the owner that a dump left out. The labels that its pods share select the same pods.
  return selectorOfLabels(pod.labels).filter(({ key }) => !LABELS_OF_ONE_POD.includes(key));
}

/** The pods that the scheduler spreads a pod among when it has no constraint of its own. */
function defaultSelector(state: ClusterState, pod: Pod): Selector {
  const requirements: Requirement[] = [...ownerSelector(state, pod)];
  for (const { selector } of state.list('Service', pod.namespace))
    if (selector && matches(selector, pod.labels)) requirements.push(...selector);
  return requirements;
}

/** Older API servers leave `matchLabelKeys` for the scheduler to merge. Merging twice does no harm. */
function withLabelKeys(constraint: SpreadConstraint, { labels }: Pod): SpreadConstraint {
  if (!constraint.matchLabelKeys || !constraint.selector) return constraint;
  const own = constraint.matchLabelKeys.flatMap((key) => {
    const value = labelValue(labels, key);
    return value === undefined ? [] : [{ key, operator: 'In', values: [value] }];
  });
  return { ...constraint, selector: [...constraint.selector, ...own] };
}

/** The pod's own constraints of one sort or, when it has none of either, the profile's. */
export function constraintsOf({ pod, snapshot, profile }: Attempt, required: boolean): SpreadConstraint[] {
  const own = pod.spec.spreadConstraints;
  const all = own ?? profile.defaultConstraints ?? BUILT_IN_CONSTRAINTS;
  const constraints = all.filter((constraint) => constraint.required === required);
  if (own || constraints.length === 0) return constraints.map((constraint) => withLabelKeys(constraint, pod));
  const selector = defaultSelector(snapshot.state, pod);
  return selector.length > 0 ? constraints.map((constraint) => ({ ...constraint, selector })) : [];
}
