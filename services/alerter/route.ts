import { type Finding, isAtLeast } from '../analysis/index.js';
import {
  type ClusterState,
  type History,
  type Labels,
  matches,
  type Ref,
  type Selector,
  type Severity,
} from '../kube/index.js';

/** Every field that is present must hold. */
export interface Route {
  readonly clusters?: readonly string[];
  readonly kinds?: readonly string[];
  readonly exceptKinds?: readonly string[];
  readonly minSeverity: Severity;
  readonly namespaces?: readonly string[];
  readonly selector?: Selector;
  readonly namespaceSelector?: Selector;
  readonly forMs: number;
}

export interface Routed {
  readonly name: string;
  readonly routes: readonly Route[];
}

export const DEFAULT_ROUTE: Route = { minSeverity: 'WARNING', forMs: 0 };

function isNamed(patterns: readonly string[] | undefined, name: string): boolean {
  return patterns?.some((each) => (each.endsWith('*') ? name.startsWith(each.slice(0, -1)) : name === each)) ?? true;
}

/** The part of a route that must go on holding for as long as its alert fires. */
export function takes(route: Route, cluster: string, { kind, severity }: Finding): boolean {
  return (
    isNamed(route.clusters, cluster) &&
    (route.kinds?.includes(kind) ?? true) &&
    !route.exceptKinds?.includes(kind) &&
    isAtLeast(severity, route.minSeverity)
  );
}

function labelsOf(state: ClusterState, { kind, namespace, name }: Ref): Labels {
  const model = state.get(kind, namespace, name);
  if (!model || !('labels' in model)) return {};
  return 'template' in model ? { ...model.template?.labels, ...model.labels } : model.labels;
}

function selects(route: Route, state: ClusterState, ref: Ref): boolean {
  if (route.selector && !matches(route.selector, labelsOf(state, ref))) return false;
  if (!route.namespaces && !route.namespaceSelector) return true;
  const name = ref.kind === 'Namespace' ? ref.name : ref.namespace;
  if (name === undefined || !isNamed(route.namespaces, name)) return false;
  return !route.namespaceSelector || matches(route.namespaceSelector, labelsOf(state, { kind: 'Namespace', name }));
}

/** When the first of the routes lets the finding through. Infinity when none does. */
export function dueMsOf(routes: readonly Route[], finding: Finding, history: History): number {
  const concerned = [finding.subject, ...finding.affected];
  const dueTimes = routes
    .filter((route) => takes(route, history.cluster, finding))
    .filter((route) => concerned.some((ref) => selects(route, history.state, ref)))
    .map(({ forMs }) => (forMs === 0 ? -Infinity : finding.openedAtMs + forMs));
  return Math.min(...dueTimes);
}
