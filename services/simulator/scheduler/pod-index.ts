import {
  crossesNamespaces,
  isTerminating,
  labelValue,
  matches,
  type Pod,
  type PodAffinityTerm,
  type PodSpec,
  type Selector,
} from '../../kube/index.js';

/** Each pod's node, or `LEAVING`. */
type Hosted = ReadonlyMap<Pod, number>;

const LEAVING = -1;
const NO_PODS: Hosted = new Map();

class PodsByKey {
  private readonly sets = new Map<string, Map<Pod, number>>();

  get(key: string): Hosted {
    return this.sets.get(key) ?? NO_PODS;
  }

  keys(): Iterable<string> {
    return this.sets.keys();
  }

  set(key: string | undefined, pod: Pod, host: number | undefined): void {
    if (key === undefined) return;
    const pods = this.sets.get(key);
    if (host !== undefined) this.sets.set(key, (pods ?? new Map<Pod, number>()).set(pod, host));
    else if (pods?.delete(pod) && pods.size === 0) this.sets.delete(key);
  }
}

export function affinityTermsOf(spec: PodSpec): PodAffinityTerm[] {
  const preferred = [...(spec.preferredAffinity ?? []), ...(spec.preferredAntiAffinity ?? [])];
  return [...(spec.requiredAffinity ?? []), ...(spec.requiredAntiAffinity ?? []), ...preferred.map(({ term }) => term)];
}

const ANY_LABELS = '';
const ANY_NAMESPACE = '';

/** A pod that the selector matches carries one of these labels. */
function anchorsOf(selector: Selector | undefined): string[] {
  if (!selector) return [];
  const anchor = selector.find(({ operator }) => operator === 'In');
  return anchor ? anchor.values.map((value) => `${anchor.key}=${value}`) : [ANY_LABELS];
}

/** Finds pods by selector, and pods by what their affinity terms select, without a pass over the cluster. */
export class PodIndex {
  private readonly byNamespace = new PodsByKey();
  /** By the namespace that a term looks at: tenants often use the same labels. */
  private readonly byAnchor = new Map<string, PodsByKey>();
  private readonly byClaim = new PodsByKey();
  /** By namespace and label key. A key is indexed when a selector first asks for it. */
  private readonly byLabel = new Map<string, Map<string, PodsByKey>>();

  /** Without a node, the pod is taken out. */
  set(pod: Pod, node: number | undefined): void {
    const host = node !== undefined && isTerminating(pod) ? LEAVING : node;
    this.byNamespace.set(pod.namespace, pod, host);
    const indexed = this.byLabel.get(pod.namespace);
    if (indexed) for (const [key, byValue] of indexed) byValue.set(labelValue(pod.labels, key), pod, host);
    for (const name of pod.spec.claimNames ?? []) this.byClaim.set(`${pod.namespace}/${name}`, pod, host);
    const { requiredAffinity, requiredAntiAffinity, preferredAffinity, preferredAntiAffinity } = pod.spec;
    if (!(requiredAffinity || requiredAntiAffinity || preferredAffinity || preferredAntiAffinity)) return;
    for (const term of affinityTermsOf(pod.spec)) {
      const reach = crossesNamespaces(term) ? ANY_NAMESPACE : pod.namespace;
      const anchored = this.byAnchor.get(reach) ?? new PodsByKey();
      this.byAnchor.set(reach, anchored);
      for (const key of anchorsOf(term.selector)) anchored.set(key, pod, host);
    }
  }

  usersOf(namespace: string, claimName: string): Iterable<Pod> {
    return this.byClaim.get(`${namespace}/${claimName}`).keys();
  }

  namespaces(): Iterable<string> {
    return this.byNamespace.keys();
  }

  matching(namespace: string, selector: Selector | undefined): Pod[] {
    const found: Pod[] = [];
    if (selector) this.visit(namespace, selector, (pod) => found.push(pod));
    return found;
  }

  /** The node of each matching pod that is not terminating. */
  hostsOf(namespace: string, selector: Selector): number[] {
    const hosts: number[] = [];
    this.visit(namespace, selector, (_, host) => host !== LEAVING && hosts.push(host));
    return hosts;
  }

  /** A superset of the pods with an affinity or anti-affinity term that selects `pod`. */
  mayMind(pod: Pod): Set<Pod> {
    const found = new Set<Pod>();
    for (const anchored of [this.byAnchor.get(pod.namespace), this.byAnchor.get(ANY_NAMESPACE)]) {
      if (!anchored) continue;
      for (const other of anchored.get(ANY_LABELS).keys()) found.add(other);
      for (const key in pod.labels)
        for (const other of anchored.get(`${key}=${pod.labels[key]}`).keys()) found.add(other);
    }
    return found;
  }

  private visit(namespace: string, selector: Selector, onMatch: (pod: Pod, host: number) => void): void {
    let unproven = selector;
    let narrowest = [this.byNamespace.get(namespace)];
    let fewest = narrowest[0]?.size ?? 0;
    for (const requirement of selector) {
      const { key, operator, values } = requirement;
      if (operator !== 'In' || fewest === 0) continue;
      const byValue = this.valuesOf(namespace, key);
      const sets = [...new Set(values)].map((value) => byValue.get(value));
      const size = sets.reduce((sum, pods) => sum + pods.size, 0);
      if (size < fewest) [narrowest, fewest, unproven] = [sets, size, selector.filter((each) => each !== requirement)];
    }
    for (const pods of narrowest)
      pods.forEach((host, pod) => {
        if (unproven.length === 0 || matches(unproven, pod.labels)) onMatch(pod, host);
      });
  }

  private valuesOf(namespace: string, key: string): PodsByKey {
    const indexed = this.byLabel.get(namespace) ?? new Map<string, PodsByKey>();
    let byValue = indexed.get(key);
    if (!byValue) {
      byValue = new PodsByKey();
      for (const [pod, host] of this.byNamespace.get(namespace)) byValue.set(labelValue(pod.labels, key), pod, host);
      this.byLabel.set(namespace, indexed.set(key, byValue));
    }
    return byValue;
  }
}
