import { opponentsOf } from '../analysis/index.js';
import {
  type ClusterState,
  crossesNamespaces,
  groupBy,
  isPlaced,
  labelValue,
  type Pod,
  type PodAffinityTerm,
  podsOf,
  podWith,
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

/** How many of a pod's required affinity terms no other pod meets. `moved` stands in for the pod of its uid. */
type UnmetTerms = (pod: Pod, moved?: Pod) => number;

/** It is good while the state stays as it is. */
function unmetTermsIn(state: ClusterState): UnmetTerms {
  const domainOf = ({ nodeName }: Pod, { topologyKey }: PodAffinityTerm): string | undefined =>
    labelValue(state.node(nodeName)?.labels, topologyKey);
  const companies = new Map<string, Map<string | undefined, Pod[]>>();
  const companyOf = (pod: Pod, term: PodAffinityTerm): Pod[] => {
    const key = JSON.stringify([pod.namespace, term]);
    let byDomain = companies.get(key);
    if (!byDomain) {
      const selected = state
        .pods(crossesNamespaces(term) ? undefined : pod.namespace)
        .filter((other) => termSelects(state, term, pod.namespace, other) && isPlaced(other));
      byDomain = groupBy(selected, (other) => domainOf(other, term));
      companies.set(key, byDomain);
    }
    return byDomain.get(domainOf(pod, term)) ?? [];
  };
  const isMet = (pod: Pod, term: PodAffinityTerm, moved: Pod = pod): boolean =>
    companyOf(pod, term).some(({ uid }) => uid !== pod.uid && uid !== moved.uid) ||
    (moved.uid !== pod.uid &&
      isPlaced(moved) &&
      termSelects(state, term, pod.namespace, moved) &&
      domainOf(moved, term) === domainOf(pod, term));
  return (pod, moved) => pod.spec.requiredAffinity?.filter((term) => !isMet(pod, term, moved)).length ?? 0;
}

/** A test of whether a move leaves the pod, or one that counted on it, without the company that it requires. */
function partsCompany({ state, snapshot }: Sandbox, pod: Pod): ((moved: Pod) => boolean) | undefined {
  const unmetTermsOf = unmetTermsIn(state);
  const suffers = (other: Pod, moved: Pod): boolean =>
    unmetTermsOf(other.uid === pod.uid ? moved : other, moved) > unmetTermsOf(other);
  const gone = podWith(pod, { nodeName: undefined });
  const concerned = [...new Set([pod, ...snapshot.pods.mayMind(pod)])].filter(
    (other) => other.spec.requiredAffinity && isPlaced(other) && (other.uid === pod.uid || suffers(other, gone)),
  );
  return concerned.length > 0 ? (moved): boolean => concerned.some((other) => suffers(other, moved)) : undefined;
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
    const [isSkewing, isParting] = [this.spreaders.harmedBy(pod), partsCompany(sandbox, pod)];
    const isUnchecked = sandbox.attempt(pod).profile.filtersOff.length > 0;
    if (!isSkewing && !isParting && !isUnchecked) return (): undefined => undefined;
    return (nodeName): Breach | undefined => {
      const moved = podWith(pod, { nodeName });
      if (opponentsOf(sandbox.state, moved).length > 0) return 'ANTI_AFFINITY';
      return isSkewing?.(nodeName) || isParting?.(moved) ? 'OTHER_RULE' : undefined;
    };
  }
}
