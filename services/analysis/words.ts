import {
  bareKind,
  type Change,
  type ClusterState,
  countOf,
  type Evidence,
  evidenceOf,
  HOSTNAME_LABEL,
  isStandIn,
  listOf,
  type Pod,
  qualifiedName,
  type Ref,
  shellWord,
  workloadOf,
  ZONE_LABEL,
} from '../kube/index.js';

export const MOST_CITED: number = 5;
const LONGEST_QUOTE = 300;

/** `Deployment shop/web`, `Node node-1`. */
export function titleOf(ref: Ref): string {
  return isStandIn(ref) ? qualifiedName(ref) : `${bareKind(ref.kind)} ${qualifiedName(ref)}`;
}

/** `2 pods (shop/a and shop/b)`. */
export function podsNamed(pods: readonly Ref[]): string {
  return `${countOf(pods.length, 'pod')} (${listOf(pods.map(qualifiedName))})`;
}

export function plural(count: number, one: string, many: string): string {
  return count === 1 ? one : many;
}

/** A message from the cluster, in quotation marks, as one clause. */
export function quoted(message: string): string {
  const line = message
    .slice(0, 2 * LONGEST_QUOTE)
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '')
    .replaceAll('. ', '; ');
  return `“${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line}”`;
}

/** Whether the text holds this name or value whole, and not as a part of a longer one. */
export function mentions(text: string, word: string): boolean {
  if (word === '') return false;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (!/[-\w]/.test(text[at - 1] ?? '') && !/[-\w]/.test(text[at + word.length] ?? '')) return true;
  return false;
}

/** Only an ordinary first word is capitalised: a name keeps its case. */
export function sentence(clause: string): string {
  return `${clause.replace(/^[a-z]+(?=,? )/, (word) => word.charAt(0).toUpperCase() + word.slice(1))}.`;
}

export function sentences(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

/** `` `kubectl -n shop describe pod web-1` ``. Only `before` and `after` are taken as they are. */
export function kubectl(before: string, ref: Ref, after?: string): string {
  const namespace = ref.namespace === undefined ? undefined : `-n ${shellWord(ref.namespace)}`;
  return `\`${sentences('kubectl', namespace, before, shellWord(ref.name), after)}\``;
}

/** The same for an object of any kind: `` `kubectl -n shop describe deployment/web` ``. */
export function kubectlOn(before: string, ref: Ref, after?: string): string {
  return kubectl(before, { ...ref, name: `${ref.kind.toLowerCase()}/${ref.name}` }, after);
}

/** `node`, `zone`, or the label itself. */
export function domainNoun(topologyKey: string): string {
  if (topologyKey === HOSTNAME_LABEL) return 'node';
  return topologyKey === ZONE_LABEL || topologyKey.endsWith('/zone') ? 'zone' : `${topologyKey} domain`;
}

export function workloadsAbove(state: ClusterState, pods: readonly Pod[]): Ref[] {
  return pods.flatMap((pod) => workloadOf(state, pod) ?? []);
}

/** The workload at the top of a replica group's chain. */
export function workloadOfGroup(state: ClusterState, group: Ref): Ref {
  const controller = state.controller(group);
  return (controller && workloadOf(state, controller)) ?? group;
}

export function citePods(pods: readonly Pod[], summaryOf: (pod: Pod) => string): Evidence[] {
  return pods.slice(0, MOST_CITED).map((pod) => evidenceOf(pod, summaryOf(pod)));
}

/** A deleted object's model is its last version, so the position is taken from the change. */
export function citeChange({ model, sequence, timeMs }: Change, summary: string): Evidence {
  return { ...evidenceOf(model, summary), sequence, timeMs };
}
