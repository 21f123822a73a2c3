import {
  crossesNamespaces,
  matches,
  type Pod,
  type PodAffinityTerm,
  termReaches,
  termSelects,
  type Weighted,
} from '../../../kube/index.js';
import { likenessByDomain } from '../node-tables.js';
import {
  type Attempt,
  allOf,
  type Field,
  type Filter,
  type Likeness,
  MAX_SCORE,
  type Plugin,
  preemptable,
  type Rejection,
  type Scorer,
  type Scores,
  unresolvable,
} from '../plugin.js';
import { scratch } from '../scratch.js';
import type { Snapshot } from '../snapshot.js';

const NAME = 'InterPodAffinity';
const ALONE: Rejection = unresolvable(NAME, "node(s) didn't match pod affinity rules");
const REPELLED: Rejection = preemptable(NAME, "node(s) didn't match pod anti-affinity rules");
const UNWELCOME: Rejection = preemptable(NAME, "node(s) didn't satisfy existing pods anti-affinity rules");

interface Layer {
  readonly topologyKey: string;
  readonly domainOf: Int32Array;
  readonly byDomain: Float64Array;
  readonly byPod: Map<Pod, number>;
}

/** Amounts that bound pods lend to the domains which they run in. */
class DomainSums {
  private readonly layers: Layer[] = [];

  constructor(private readonly snapshot: Snapshot) {}

  get isEmpty(): boolean {
    return this.layers.length === 0;
  }

  get likeness(): Likeness {
    const { snapshot } = this;
    const hostsOf = ({ byPod }: Layer): number[] =>
      Array.from(byPod.keys(), ({ nodeName }) => snapshot.indexOf(nodeName));
    return allOf(this.layers.map((layer) => likenessByDomain(snapshot, layer.topologyKey, hostsOf(layer))));
  }

  add(pod: Pod, topologyKey: string, amount: number = 1): void {
    const { domainOf, domainCount } = this.snapshot.topology(topologyKey);
    const domain = domainOf[this.snapshot.indexOf(pod.nodeName)];
    if (!domain) return;
    let layer = this.layers.find((each) => each.topologyKey === topologyKey);
    if (!layer) {
      layer = { topologyKey, domainOf, byDomain: new Float64Array(domainCount), byPod: new Map() };
      this.layers.push(layer);
    }
    (layer.byDomain[domain] as number) += amount;
    layer.byPod.set(pod, (layer.byPod.get(pod) ?? 0) + amount);
  }

  /** The sum over the node's domains, or its domain for one key, without what the pods `gone` from it lent. */
  at(node: number, gone: readonly Pod[], onlyKey?: string): number {
    let sum = 0;
    for (const { topologyKey, domainOf, byDomain, byPod } of this.layers) {
      if (onlyKey !== undefined && onlyKey !== topologyKey) continue;
      sum += byDomain[domainOf[node] as number] as number;
      for (const pod of gone) sum -= byPod.get(pod) ?? 0;
    }
    return sum;
  }

  isEmptyWithout(gone: readonly Pod[]): boolean {
    return this.layers.every(({ byPod }) => byPod.size === gone.filter((pod) => byPod.has(pod)).length);
  }
}

/** For the pod's own terms, 1.34 also tries the namespace selector on no labels: `NotIn` then reaches every namespace. */
function ownTermReaches({ state }: Snapshot, term: PodAffinityTerm, pod: Pod, namespace: string): boolean {
  return matches(term.namespaceSelector, {}) || termReaches(state, term, pod.namespace, namespace);
}

/** The bound pods that a term of `pod` means. */
function podsSelectedBy(snapshot: Snapshot, term: PodAffinityTerm, pod: Pod): Pod[] {
  const candidates = crossesNamespaces(term) ? snapshot.pods.namespaces() : [pod.namespace];
  return [...candidates]
    .filter((namespace) => ownTermReaches(snapshot, term, pod, namespace))
    .flatMap((namespace) => snapshot.pods.matching(namespace, term.selector));
}

interface CompanyTest {
  (node: number, gone: readonly Pod[]): boolean;
  readonly likeness: Likeness;
}

/** Only a pod that all the terms select counts as company. The first of a group that selects itself needs none. */
function companyTest({ pod, snapshot }: Attempt): CompanyTest | undefined {
  const terms = pod.spec.requiredAffinity ?? [];
  const [first] = terms;
  if (!first) return undefined;
  const isCompany = (other: Pod): boolean =>
    terms.every((term) => matches(term.selector, other.labels) && ownTermReaches(snapshot, term, pod, other.namespace));
  const company = new DomainSums(snapshot);
  for (const other of podsSelectedBy(snapshot, first, pod).filter(isCompany))
    for (const { topologyKey } of terms) company.add(other, topologyKey);
  const topologies = terms.map(({ topologyKey }) => snapshot.topology(topologyKey));
  const selectsItself = isCompany(pod);
  const hasCompany = (node: number, gone: readonly Pod[]): boolean =>
    topologies.every(({ domainOf }) => domainOf[node] !== 0) &&
    (terms.every(({ topologyKey }) => company.at(node, gone, topologyKey) > 0) ||
      (selectsItself && company.isEmptyWithout(gone)));
  const byLabels = terms.map(({ topologyKey }) => likenessByDomain(snapshot, topologyKey, []));
  return Object.assign(hasCompany, { likeness: allOf([...byLabels, company.likeness]) });
}

function filter(attempt: Attempt): Filter | undefined {
  const { pod, snapshot } = attempt;
  const hasCompany = companyTest(attempt);
  const shunned = new DomainSums(snapshot);
  for (const term of pod.spec.requiredAntiAffinity ?? [])
    for (const other of podsSelectedBy(snapshot, term, pod)) shunned.add(other, term.topologyKey);
  const shunning = new DomainSums(snapshot);
  for (const other of snapshot.pods.mayMind(pod))
    for (const term of other.spec.requiredAntiAffinity ?? [])
      if (termSelects(snapshot.state, term, other.namespace, pod)) shunning.add(other, term.topologyKey);
  if (!hasCompany && shunned.isEmpty && shunning.isEmpty) return undefined;
  const judge: Filter = (node, gone) => {
    if (hasCompany && !hasCompany(node, gone)) return ALONE;
    if (shunned.at(node, gone) > 0) return REPELLED;
    return shunning.at(node, gone) > 0 ? UNWELCOME : undefined;
  };
  return Object.assign(judge, {
    likeness: allOf([hasCompany, shunned, shunning].map((each) => each?.likeness)),
  });
}

/** A pod's preferences, those against being negative. Its required affinity draws others with `requiredWeight`. */
function leaningsOf({ spec }: Pod, requiredWeight: number): Weighted<PodAffinityTerm>[] {
  return [
    ...(requiredWeight > 0 ? (spec.requiredAffinity ?? []) : []).map((term) => ({ term, weight: requiredWeight })),
    ...(spec.preferredAffinity ?? []),
    ...(spec.preferredAntiAffinity ?? []).map(({ term, weight }) => ({ term, weight: -weight })),
  ];
}

function scorer({ pod, snapshot, profile }: Attempt): Scorer | undefined {
  const pull = new DomainSums(snapshot);
  for (const { term, weight } of leaningsOf(pod, 0))
    for (const other of podsSelectedBy(snapshot, term, pod)) pull.add(other, term.topologyKey, weight);
  for (const other of snapshot.pods.mayMind(pod))
    for (const { term, weight } of leaningsOf(other, profile.hardPodAffinityWeight))
      if (termSelects(snapshot.state, term, other.namespace, pod)) pull.add(other, term.topologyKey, weight);
  return pull.isEmpty ? undefined : { likeness: pull.likeness, scoresOf: (field) => scoresOf(pull, field) };
}

function scoresOf(pull: DomainSums, { nodes }: Field): Scores {
  const nobody: readonly Pod[] = [];
  const scores = scratch(nodes.length);
  let least = Number.POSITIVE_INFINITY;
  let most = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < nodes.length; at++) {
    const sum = pull.at(nodes[at] as number, nobody);
    scores[at] = sum;
    if (sum < least) least = sum;
    if (sum > most) most = sum;
  }
  if (least === most) return 0;
  for (let at = 0; at < nodes.length; at++)
    scores[at] = Math.floor(MAX_SCORE * (((scores[at] as number) - least) / (most - least)));
  return scores;
}

/**
 * Pod affinity and anti-affinity, both the pod's own and that of the pods already running.
 * Upstream: pkg/scheduler/framework/plugins/interpodaffinity.
 */
export const interPodAffinity: Plugin = { name: NAME, filter, scorer };
