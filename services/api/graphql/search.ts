import {
  compareRefs,
  type History,
  isControllerKind,
  keyOf,
  type Metadata,
  type Model,
  qualifiedName,
  type Ref,
  refOf,
  scopes,
  workloadsOf,
} from '../../kube/index.js';
import type { SearchHitParent } from './parents/overview.js';

function rankOf({ subject, deleted }: SearchHitParent, text: string): number {
  const flaws = [
    subject.name !== text && qualifiedName(subject) !== text,
    subject.kind === 'Pod',
    !['Node', 'Pod', 'Namespace'].includes(subject.kind) && !isControllerKind(subject.kind),
    !subject.name.startsWith(text),
    deleted,
  ];
  return flaws.reduce((rank, isFlawed) => rank * 2 + Number(isFlawed), 0);
}

/** Kinds that are searched in a way of their own, or that only shadow another object. */
const NOT_LISTED: readonly string[] = ['Node', 'Pod', 'Event', 'Lease', 'NodeMetrics', 'PodMetrics', 'Endpoints'];

function uncontrolled({ state }: History, kinds: readonly string[], namespace: string | undefined): Ref[] {
  return kinds
    .flatMap((kind) => (NOT_LISTED.includes(kind) ? [] : state.list(kind, namespace)))
    .filter((each) => !(each as Metadata).owner)
    .map(refOf);
}

/** Whole names first, then nodes and workloads before other kinds and pods, then the living before the deleted. */
export function searchNames(
  history: History,
  given: string,
  since: number | undefined,
  allKinds: boolean,
  namespaces: readonly (string | undefined)[] = [undefined],
): SearchHitParent[] {
  const text = given.trim().toLowerCase();
  const isMatch = (ref: Ref): boolean => qualifiedName(ref).includes(text);
  const hits = new Map<string, SearchHitParent>();
  const others = allKinds
    ? namespaces.flatMap((namespace) => uncontrolled(history, history.coverage().kinds, namespace))
    : [];
  for (const subject of [...workloadsOf(history.state), ...others].filter(isMatch))
    hits.set(keyOf(subject), { subject, deleted: false });
  for (const scope of [scopes.kind('Node'), ...namespaces.map((namespace) => scopes.kind('Pod', namespace))])
    for (const { model, type } of history.lastSeenIn<Model>(scope, since))
      if (isMatch(model)) hits.set(keyOf(model), { subject: refOf(model), deleted: type === 'DELETED' });
  return [...hits.values()].sort((a, b) => rankOf(a, text) - rankOf(b, text) || compareRefs(a.subject, b.subject));
}

/** A dump may hold no Namespace objects, and then what is in them names them. */
export function namespacesIn(history: History): string[] {
  const { state } = history;
  const own = history.lastSeenIn(scopes.kind('Namespace')).map(({ model }) => model.name);
  const kinds = state.covers('Namespace') ? [] : history.coverage().kinds;
  const named = kinds.flatMap((kind) => state.list(kind)).flatMap(({ namespace }) => namespace ?? []);
  return [...new Set([...own, ...named])].sort();
}
