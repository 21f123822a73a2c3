import {
  type ClusterState,
  compareText,
  domainOf,
  HOSTNAME_LABEL,
  InputError,
  isActive,
  isEligible,
  isPlaced,
  isReady,
  type Node,
  type PlacementRules,
  type Pod,
  type PodTemplate,
  selectsNode,
} from '../../kube/index.js';
import { type PodGroup, podsOfGroup, type ResolvedGroup, resolveGroup } from './pod-group.js';

export interface Domain {
  readonly name: string;
  readonly pods: number;
  readonly ready: number;
  readonly eligible: boolean;
}

/** Counts pods that are bound, not terminating and not finished. */
export interface Spread {
  readonly topologyKey: string;
  readonly domains: readonly Domain[];
  readonly pods: number;
  readonly ready: number;
  /** Pods on a node that lacks the topology label, or that is not recorded. */
  readonly podsOutsideDomains: number;
  readonly skew: number;
  readonly maxShare: number;
}

function pinnedTo(nodeName: string): PlacementRules['requiredNodeTerms'] {
  return [{ labels: [], fields: [{ key: 'metadata.name', operator: 'In', values: [nodeName] }] }];
}

function rulesOfPod({ owner, spec }: Pod): PlacementRules {
  const { nodeSelector, tolerations, requiredNodeTerms } = spec;
  // A DaemonSet ties each pod to its own node, which says nothing of where the next may go.
  return { nodeSelector, tolerations, requiredNodeTerms: owner?.kind === 'DaemonSet' ? undefined : requiredNodeTerms };
}

/** Pods outrank the template, because admission adds selectors and tolerations to them. */
function distinctRules(pods: readonly Pod[], template: PodTemplate | undefined): PlacementRules[] {
  if (template?.nodeName) return [{ ...template.spec, requiredNodeTerms: pinnedTo(template.nodeName) }];
  const active = pods.filter(isActive);
  if (template && (active.length === 0 || active[0]?.owner?.kind === 'DaemonSet')) return [template.spec];
  const bySpec = new Map((active.length > 0 ? active : pods).map((pod) => [pod.spec, pod]));
  const byText = new Map([...bySpec.values()].map(rulesOfPod).map((rules) => [JSON.stringify(rules), rules]));
  return byText.size > 0 ? [...byText.values()] : [{}];
}

/** A host is known by its name even where nodes were not recorded. */
export function domainOfPod(pod: Pod, node: Node | undefined, topologyKey: string): string | undefined {
  return topologyKey === HOSTNAME_LABEL ? pod.nodeName : node && domainOf(node, topologyKey);
}

export function requireTopologyKey(topologyKey: string): void {
  if (topologyKey.trim() === '')
    throw new InputError('The topology key is empty. Give a node label, such as "topology.kubernetes.io/zone".');
}

/** The spread of any pods over the nodes of a state. The template stands in for pods that do not exist. */
export function spreadOfPods(
  state: ClusterState,
  pods: readonly Pod[],
  topologyKey: string,
  template?: PodTemplate,
): Spread {
  const byName = new Map<string, { -readonly [Field in keyof Domain]: Domain[Field] }>();
  const rules = distinctRules(pods, template);
  for (const node of state.nodes()) {
    const name = domainOf(node, topologyKey);
    if (name === undefined || byName.get(name)?.eligible || !rules.some((each) => selectsNode(each, node))) continue;
    byName.set(name, { name, pods: 0, ready: 0, eligible: rules.some((each) => isEligible(each, node)) });
  }
  const placed = pods.filter(isPlaced);
  let podsOutsideDomains = placed.length;
  for (const pod of placed) {
    const name = domainOfPod(pod, state.node(pod.nodeName), topologyKey);
    if (name === undefined) continue;
    const domain = byName.get(name) ?? { name, pods: 0, ready: 0, eligible: false };
    domain.pods++;
    if (isReady(pod)) domain.ready++;
    byName.set(name, domain);
    podsOutsideDomains--;
  }
  const domains = [...byName.values()].sort((a, b) => compareText(a.name, b.name));
  const most = domains.reduce((count, domain) => Math.max(count, domain.pods), 0);
  const fewest = domains.reduce((count, domain) => (domain.eligible ? Math.min(count, domain.pods) : count), most);
  return {
    topologyKey,
    domains,
    pods: placed.length,
    ready: placed.filter(isReady).length,
    podsOutsideDomains,
    skew: most - fewest,
    maxShare: most === 0 ? 0 : most / placed.length,
  };
}

export function spreadOfGroup(state: ClusterState, group: ResolvedGroup, topologyKey: string = HOSTNAME_LABEL): Spread {
  requireTopologyKey(topologyKey);
  return spreadOfPods(state, podsOfGroup(state, group), topologyKey, state.controller(group.subject)?.template);
}

/** For real and simulated states alike. */
export function spreadOf(state: ClusterState, of: PodGroup, topologyKey: string = HOSTNAME_LABEL): Spread {
  return spreadOfGroup(state, resolveGroup(state, of), topologyKey);
}
