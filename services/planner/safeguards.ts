import { opponentsOf } from '../analysis/index.js';
import {
  type ClusterState,
  groupBy,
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

/** Counts a pod's required affinity terms that no other pod meets. It is good while the state stays as it is. */
function unmetTermsIn(state: ClusterState): (pod: Pod) => number {
  const domainOf = ({ nodeName }: Pod, { topologyKey }: PodAffinityTerm): string | undefined =>
    labelValue(state.node(nodeName)?.labels, topologyKey);
  const companies = new Map<string, Map<string | undefined, Pod[]>>();
  const companyOf = (pod: Pod, term: PodAffinityTerm): Pod[] => {
    const key = JSON.stringify([pod.namespace, term]);
    let byDomain = companies.get(key);
    if (!byDomain) {
      const selected = state
        .pods(term.namespaces || term.namespaceSelector ? undefined : pod.namespace)
        .filter((other) => termSelects(state, term, pod.namespace, other) && isPlaced(other));
      byDomain = groupBy(selected, (other) => domainOf(other, term));
      companies.set(key, byDomain);
    }
    return byDomain.get(domainOf(pod, term)) ?? [];
  };
  return (pod) =>
    pod.spec.requiredAffinity?.filter((term) => companyOf(pod, term).every(({ uid }) => uid === pod.uid)).length ?? 0;
}

/** The workloads in which required pod affinity held `before`, and no longer does. */
export function newlyAlone(before: ClusterState, after: ClusterState): Ref[] {
  const [unmetBefore, unmetAfter] = [unmetTermsIn(before), unmetTermsIn(after)];
  const alone = after.members(scopes.podsWithAffinity()).filter((pod) => isPlaced(pod) && unmetAfter(pod) > 0);
  return uniqueRefs(alone.flatMap((pod) => replicaGroupOf(after, pod) ?? [])).filter(
    (workload) => !podsOf(before, workload).some((pod) => isPlaced(pod) && unmetBefore(pod) > 0),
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
    const unmetTermsOf = unmetTermsIn(state);
    for (const { namespace, name, uid } of withAffinity) {
      const pod = state.pod(namespace, name);
      if (pod && isPlaced(pod)) faults.set(uid, unmetTermsOf(pod));
    }
    return faults;
  }
}
