import {
  type ClusterState,
  isActive,
  isPartial,
  isReady,
  keyOf,
  ownerRef,
  type Pod,
  podSetOf,
  podsOf,
  type Ref,
} from '../kube/index.js';
import { isFaulty, isSimulated, servingGroupOf } from '../simulator/index.js';

const ORDINARY_WAITS: readonly string[] = ['ContainerCreating', 'PodInitializing'];
/** A start that takes longer has stalled. It is also the kubelet's longest pause between restarts. */
const LONGEST_START_MS = 5 * 60_000;
const FLAPPING_RESTARTS = 3;

/** How an active pod fails to start or to stay ready. A node that is down says nothing about the workload. */
function troubleOf(state: ClusterState, pod: Pod): string | undefined {
  if (isPartial(pod) || state.node(pod.nodeName)?.ready === false) return undefined;
  const sinceMs = state.position.timeMs - LONGEST_START_MS;
  const flaps = pod.containers.some(
    ({ restarts, lastTerminated }) =>
      restarts >= FLAPPING_RESTARTS && (lastTerminated?.finishedAtMs ?? sinceMs) > sinceMs,
  );
  const wait = pod.containers.find(({ waitingReason }) => waitingReason && !ORDINARY_WAITS.includes(waitingReason));
  if (wait) return `is in ${wait.waitingReason}`;
  if (flaps) return 'keeps restarting';
  if (pod.readyCondition) return undefined;
  if (pod.unscheduled?.reason === 'Unschedulable') return 'cannot be scheduled';
  return isFaulty(pod) || (pod.createdAtMs ?? sinceMs) < sinceMs ? 'is not ready' : undefined;
}

/** Judges by the cluster before the plan: the plan's own replacements are no evidence, and moving a failing pod does not cure it. */
export class Doubts {
  private readonly byOwner = new Map<string, string | undefined>();

  constructor(private readonly recorded: ClusterState) {}

  /** Why a ready pod's replacement might never serve. */
  about(pod: Pod): string | undefined {
    if (!pod.owner || !isReady(pod)) return undefined;
    const owner = ownerRef(pod.owner, pod.namespace);
    const key = keyOf(owner);
    if (!this.byOwner.has(key)) this.byOwner.set(key, this.aboutReplicas(pod, owner));
    return this.byOwner.get(key);
  }

  private aboutReplicas(pod: Pod, owner: Ref): string | undefined {
    const { recorded } = this;
    const group = servingGroupOf(recorded, pod);
    if (!group) return undefined;
    for (const member of podsOf(recorded, group)) {
      const trouble = isActive(member) && troubleOf(recorded, member);
      if (trouble) return `${member.name} ${trouble}`;
    }
    const failure = recorded.controller(owner)?.failure;
    return failure && `its ${owner.kind} reports ${failure.reason}`;
  }
}

function ordinalOf({ name }: Pod): number {
  return Number(name.slice(name.lastIndexOf('-') + 1));
}

function holdsBackLaterOrdinals(pod: Pod): boolean {
  const waitsForItsNode = isSimulated(pod) && pod.nodeName === undefined;
  return !Number.isNaN(ordinalOf(pod)) && !isReady(pod) && !isPartial(pod) && !waitsForItsNode;
}

/** An OrderedReady StatefulSet, which is the default, creates a pod only when all of lower ordinal are ready. */
export function objectionOfOrder(state: ClusterState, pod: Pod): string | undefined {
  if (pod.owner?.kind !== 'StatefulSet') return undefined;
  const owner = ownerRef(pod.owner, pod.namespace);
  if (state.controller(owner)?.parallel) return undefined;
  const awaited = podSetOf(state, owner).where(holdsBackLaterOrdinals).least(ordinalOf);
  return awaited && ordinalOf(awaited) < ordinalOf(pod)
    ? `would not be recreated until ${awaited.name} is ready (podManagementPolicy OrderedReady)`
    : undefined;
}
