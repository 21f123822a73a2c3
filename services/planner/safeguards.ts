import { opponentsOf } from '../analysis/index.js';
import {
  type ClusterState,
  isPlaced,
  labelValue,
  type Pod,
  type PodAffinityTerm,
  podsOf,
  type Ref,
  replicaGroupOf,
  scopes,
  termSelects,
  uniqueRefs,
} from '../kube/index.js';
import type { Sandbox } from '../simulator/index.js';
import { Spreaders } from './spreaders.js';

/** Anti-affinity is never given up. A drain may have to give up the other rules for a while. */
export type Breach = 'ANTI_AFFINITY' | 'OTHER_RULE';

function hasCompany(state: ClusterState, pod: Pod, term: PodAffinityTerm): boolean {
  const domainOf = ({ nodeName }: Pod): string | undefined =>
    labelValue(state.node(nodeName)?.labels, term.topologyKey);
  return state
    .pods(term.namespaces || term.namespaceSelector ? undefined : pod.namespace)
    .some(
      (other) =>
        termSelects(state, term, pod.namespace, other) &&
        other.uid !== pod.uid &&
        isPlaced(other) &&
        domainOf(other) === domainOf(pod),
    );
}

/** The workloads in which required pod affinity held `before`, and no longer does. */
export function newlyAlone(before: ClusterState, after: ClusterState): Ref[] {
  const isAlone = (state: ClusterState, pod: Pod): boolean =>
    isPlaced(pod) && (pod.spec.requiredAffinity?.some((term) => !hasCompany(state, pod, term)) ?? false);
  const alone = after.members(scopes.podsWithAffinity()).filter((pod) => isAlone(after, pod));
  return uniqueRefs(alone.flatMap((pod) => replicaGroupOf(after, pod) ?? [])).filter(
    (workload) => !podsOf(before, workload).some((pod) => isAlone(before, pod)),
  );
}

/**
 * The scheduler checks only the new pod's own rules, and only at the moment of binding. This checks what it does not:
 * the rules of other pods that counted on the old one, and the state once the old one has gone.
 */
export class Safeguards {
  private readonly spreaders: Spreaders;

  constructor(private readonly sandbox: Sandbox) {
    this.spreaders = new Spreaders(sandbox, true);
  }

  /** A test of what would break if the pod were on another node. */
  forMoving(pod: Pod): (nodeName: string) => Breach | undefined {
    const { sandbox } = this;
    const groups = this.spreaders.over(pod);
    const dependants = [...sandbox.snapshot.pods.mayMind(pod)].filter(({ spec }) => spec.requiredAffinity);
    const isUnchecked = sandbox.attempt(pod).profile.filtersOff.length > 0;
    if (groups.length + dependants.length === 0 && !isUnchecked) return (): undefined => undefined;
    const faults = (): Map<string, number> => this.faultsOf(groups, [pod, ...dependants]);
    const before = faults();
    return (nodeName): Breach | undefined => {
      const rollBack = sandbox.checkpoint();
      const moved = { ...pod, nodeName };
      sandbox.put(moved);
      const isOpposed = opponentsOf(sandbox.state, moved).length > 0;
      const isWorse = [...faults()].some(([rule, amount]) => amount > (before.get(rule) ?? 0));
      rollBack();
      if (isOpposed) return 'ANTI_AFFINITY';
      return isWorse ? 'OTHER_RULE' : undefined;
    };
  }

  private faultsOf(groups: readonly Ref[], withAffinity: readonly Pod[]): Map<string, number> {
    const { state } = this.sandbox;
    const faults = this.spreaders.excessesOf(groups);
    for (const { namespace, name, uid } of withAffinity) {
      const pod = state.pod(namespace, name);
      if (pod && isPlaced(pod))
        faults.set(uid, pod.spec.requiredAffinity?.filter((term) => !hasCompany(state, pod, term)).length ?? 0);
    }
    return faults;
  }
}
