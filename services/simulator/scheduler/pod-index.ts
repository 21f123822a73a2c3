import { labelValue, matches, type Pod, type PodAffinityTerm, type PodSpec, type Selector } from '../../kube/index.js';

const NO_PODS: ReadonlySet<Pod> = new Set();

class PodsByKey {
  private readonly sets = new Map<string, Set<Pod>>();

  get(key: string): ReadonlySet<Pod> {
    return this.sets.get(key) ?? NO_PODS;
  }

  keys(): Iterable<string> {
    return this.sets.keys();
  }

  set(key: string | undefined, pod: Pod, present: boolean): void {
    if (key === undefined) return;
    const pods = this.sets.get(key);
    if (present) this.sets.set(key, (pods ?? new Set<Pod>()).add(pod));
    else if (pods?.delete(pod) && pods.size === 0) this.sets.delete(key);
  }
}

export function affinityTermsOf(spec: PodSpec): PodAffinityTerm[] {
  const preferred = [...(spec.preferredAffinity ?? []), ...(spec.preferredAntiAffinity ?? [])];
  return [...(spec.requiredAffinity ?? []), ...(spec.requiredAntiAffinity ?? []), ...preferred.map(({ term }) => term)];
}

const ANY_LABELS = '';

/** A pod that the selector matches carries one of these labels. */
function anchorsOf(selector: Selector | undefined): string[] {
  if (!selector) return [];
  const anchor = selector.find(({ operator }) => operator === 'In');
  return anchor ? anchor.values.map((value) => `${anchor.key}=${value}`) : [ANY_LABELS];
}

/** Finds pods by selector, and pods by what their affinity terms select, without a pass over the cluster. */
export class PodIndex {
  private readonly byNamespace = new PodsByKey();
  private readonly byAnchor = new PodsByKey();
  private readonly byClaim = new PodsByKey();
  /** By namespace and label key. A key is indexed when a selector first asks for it. */
  private readonly byLabel = new Map<string, Map<string, PodsByKey>>();

  set(pod: Pod, present: boolean): void {
    this.byNamespace.set(pod.namespace, pod, present);
    const indexed = this.byLabel.get(pod.namespace);
    if (indexed) for (const [key, byValue] of indexed) byValue.set(labelValue(pod.labels, key), pod, present);
    for (const name of pod.spec.claimNames ?? []) this.byClaim.set(`${pod.namespace}/${name}`, pod, present);
    const { requiredAffinity, requiredAntiAffinity, preferredAffinity, preferredAntiAffinity } = pod.spec;
    if (!(requiredAffinity || requiredAntiAffinity || preferredAffinity || preferredAntiAffinity)) return;
    for (const term of affinityTermsOf(pod.spec))
      for (const key of anchorsOf(term.selector)) this.byAnchor.set(key, pod, present);
  }

  usersOf(namespace: string, claimName: string): ReadonlySet<Pod> {
    return this.byClaim.get(`${namespace}/${claimName}`);
  }

  namespaces(): Iterable<string> {
    return this.byNamespace.keys();
  }

  matching(namespace: string, selector: Selector | undefined): Pod[] {
    if (!selector) return [];
    let narrowest = [this.byNamespace.get(namespace)];
    let fewest = narrowest[0]?.size ?? 0;
    for (const { key, operator, values } of selector) {
      if (operator !== 'In' || fewest === 0) continue;
      const byValue = this.valuesOf(namespace, key);
      const sets = [...new Set(values)].map((value) => byValue.get(value));
      const size = sets.reduce((sum, pods) => sum + pods.size, 0);
      if (size < fewest) [narrowest, fewest] = [sets, size];
    }
    const found: Pod[] = [];
    for (const pods of narrowest) for (const pod of pods) if (matches(selector, pod.labels)) found.push(pod);
    return found;
  }

  /** A superset of the pods with an affinity or anti-affinity term that selects `pod`. */
  mayMind(pod: Pod): Set<Pod> {
    const found = new Set(this.byAnchor.get(ANY_LABELS));
    for (const key in pod.labels) for (const other of this.byAnchor.get(`${key}=${pod.labels[key]}`)) found.add(other);
    return found;
  }

  private valuesOf(namespace: string, key: string): PodsByKey {
    const indexed = this.byLabel.get(namespace) ?? new Map<string, PodsByKey>();
    let byValue = indexed.get(key);
    if (!byValue) {
      byValue = new PodsByKey();
      for (const pod of this.byNamespace.get(namespace)) byValue.set(labelValue(pod.labels, key), pod, true);
      this.byLabel.set(namespace, indexed.set(key, byValue));
    }
    return byValue;
  }
}
