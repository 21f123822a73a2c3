import { type ClusterState, type Controller, labelValue, type Pod, type Ref, scopes } from '../../kube/index.js';

const REVISION_ANNOTATION = 'deployment.kubernetes.io/revision';
const REVISION_LABEL = 'controller-revision-hash';

export function revisionOf(replicaSet: Controller): number {
  return Number(labelValue(replicaSet.annotations, REVISION_ANNOTATION) ?? 0);
}

/** The ReplicaSets of a Deployment or its like, newest revision first. */
export function revisionsOf(state: ClusterState, group: Ref): Controller[] {
  return state
    .members(scopes.controllersOwnedBy(group))
    .filter(({ kind }) => kind === 'ReplicaSet' || kind === 'ReplicationController')
    .sort(
      (a, b) => revisionOf(b) - revisionOf(a) || (b.createdAtMs ?? 0) - (a.createdAtMs ?? 0) || b.sequence - a.sequence,
    );
}

/** A test for the pods that a rollout has yet to replace. */
export function outdatedTest(state: ClusterState, group: Ref, pods: readonly Pod[]): (pod: Pod) => boolean {
  const [current] = revisionsOf(state, group);
  if (current) return ({ owner }) => owner?.name !== current.name;
  const { updateRevision, strategy, partition = 0 } = state.controller(group) ?? {};
  if (strategy === 'OnDelete') return () => false;
  const hashOf = ({ labels }: Pod): string | undefined => labelValue(labels, REVISION_LABEL);
  const newest = pods.reduce<Pod | undefined>(
    (best, pod) => ((pod.createdAtMs ?? 0) >= (best?.createdAtMs ?? 0) ? pod : best),
    undefined,
  );
  const wanted = updateRevision ?? (newest && hashOf(newest));
  const isHeldBack = ({ name }: Pod): boolean =>
    partition > 0 && Number(name.slice(name.lastIndexOf('-') + 1)) < partition;
  return (pod) => (hashOf(pod) ?? wanted) !== wanted && !isHeldBack(pod);
}

/** By its own status, which the API server stores without zeros. It reads no pods. */
export function isBehind(controller: Controller): boolean {
  const {
    kind,
    generation = 0,
    observedGeneration,
    updatedReplicas = 0,
    desired = 0,
    strategy,
    partition = 0,
  } = controller;
  if (observedGeneration === undefined) return false;
  const rollsOut = ['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind) && strategy !== 'OnDelete';
  return observedGeneration < generation || (rollsOut && updatedReplicas < desired - partition);
}
