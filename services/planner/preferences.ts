import {
  isActive,
  isTolerated,
  labelValue,
  matchesNodeTerm,
  type Node,
  type Pod,
  type PodAffinityTerm,
  termReaches,
  termSelects,
} from '../kube/index.js';
import type { Sandbox } from '../simulator/index.js';
import { Spreaders } from './spreaders.js';

/** Weights that pods lend to the domains which they run in. */
class DomainWeights {
  private readonly byKey = new Map<string, Map<string | undefined, number>>();

  add(node: Node | undefined, topologyKey: string, weight: number): void {
    const domain = labelValue(node?.labels, topologyKey);
    if (domain === undefined) return;
    const weights = this.byKey.get(topologyKey) ?? new Map<string | undefined, number>();
    this.byKey.set(topologyKey, weights.set(domain, (weights.get(domain) ?? 0) + weight));
  }

  at({ labels }: Node): number {
    let sum = 0;
    for (const [topologyKey, weights] of this.byKey) sum += weights.get(labelValue(labels, topologyKey)) ?? 0;
    return sum;
  }
}

/** By node: the weight of the preferred anti-affinity, its own and other pods', that a pod would go against there. */
export interface Friction {
  ofNewcomer(node: Node): number;
  /** One that moves is not in its own way. */
  of(pod: Pod): (node: Node) => number;
}

/** How well the soft rules of a sandbox's pods are met. */
export class Preferences {
  private readonly spreaders: Spreaders;

  constructor(private readonly sandbox: Sandbox) {
    this.spreaders = new Spreaders(sandbox, false);
  }

  /** For the pod, and for those with its labels and rules. */
  frictionFor(pod: Pod): Friction {
    const { state, snapshot } = this.sandbox;
    const weights = new DomainWeights();
    for (const { term, weight } of pod.spec.preferredAntiAffinity ?? [])
      for (const other of this.selectedBy(term, pod)) weights.add(state.node(other.nodeName), term.topologyKey, weight);
    for (const other of snapshot.pods.mayMind(pod))
      for (const { term, weight } of other.spec.preferredAntiAffinity ?? [])
        if (other.uid !== pod.uid && isActive(other) && termSelects(state, term, other.namespace, pod))
          weights.add(state.node(other.nodeName), term.topologyKey, weight);
    const mutual = pod.spec.preferredAntiAffinity?.filter(({ term }) => termSelects(state, term, pod.namespace, pod));
    const lentBy = ({ nodeName }: Pod): DomainWeights => {
      const lent = new DomainWeights();
      // It minds its peers, and they mind it.
      for (const { term, weight } of mutual ?? []) lent.add(state.node(nodeName), term.topologyKey, 2 * weight);
      return lent;
    };
    const own = lentBy(pod);
    const ofNewcomer = (node: Node): number => weights.at(node) + own.at(node);
    return {
      ofNewcomer,
      of(peer: Pod): (node: Node) => number {
        const lent = lentBy(peer);
        return (node): number => ofNewcomer(node) - lent.at(node);
      },
    };
  }

  /** A test that the pod's move to a node leaves every preference met as well as it is. */
  sparedBy(pod: Pod): (node: Node) => boolean {
    const { sandbox, spreaders } = this;
    const home = sandbox.state.node(pod.nodeName) as Node;
    const [frictionAt, appealOf] = [this.frictionFor(pod).of(pod), this.appealTo(pod)];
    const isSkewing = spreaders.harmedBy(pod);
    return (node): boolean =>
      frictionAt(node) <= frictionAt(home) && appealOf(node) >= appealOf(home) && !isSkewing?.(node.name);
  }

  /** By node: what draws the pod there. No move is made for these, but none gives them up. */
  private appealTo(pod: Pod): (node: Node) => number {
    const { spec } = pod;
    const company = (spec.preferredAffinity ?? []).map(({ term, weight }) => {
      const present = new DomainWeights();
      for (const other of this.selectedBy(term, pod))
        present.add(this.sandbox.state.node(other.nodeName), term.topologyKey, 1);
      return { present, weight };
    });
    return (node): number => {
      if (node.taints.some((taint) => taint.effect === 'PreferNoSchedule' && !isTolerated(spec, taint))) return -1;
      const met = [
        ...(spec.preferredNodeTerms ?? []).filter(({ term }) => matchesNodeTerm(term, node)),
        ...company.filter(({ present }) => present.at(node) > 0),
      ];
      return met.reduce((sum, { weight }) => sum + weight, 0);
    };
  }

  private selectedBy(term: PodAffinityTerm, pod: Pod): Pod[] {
    const { state, snapshot } = this.sandbox;
    const namespaces = term.namespaceSelector
      ? snapshot.pods.namespaces()
      : new Set(term.namespaces ?? [pod.namespace]);
    return [...namespaces]
      .filter((namespace) => termReaches(state, term, pod.namespace, namespace))
      .flatMap((namespace) => snapshot.pods.matching(namespace, term.selector))
      .filter((other) => other.uid !== pod.uid && isActive(other));
  }
}
