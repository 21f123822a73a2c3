import type { ClusterState } from './cluster-state.js';
import { isController, type Model, type ModelOf } from './model.js';
import { ModelSet } from './model-set.js';
import type { Pod } from './pod.js';
import { compareRefs, keyOf, type Ref, sameRef } from './ref.js';
import { scopes } from './scope.js';
import { formatSelector, type Labels, labelValue, matches, type Requirement, type Selector } from './selector.js';
import { ownersUnder, podsOf } from './workload.js';

/** So few pods are cheaper to read again than to keep views of. */
const FEW_PODS = 16;

/** `ReplicaSet/web-5d4f`, and `/` for a bare pod. */
export function directOwnerOf({ owner }: Pod): string {
  return `${owner?.kind ?? ''}/${owner?.name ?? ''}`;
}

export function nodeNameOf({ nodeName }: Pod): string | undefined {
  return nodeName;
}

/** Rule after rule asks about the same group, as does replica after replica of a list. */
const lastAsked = new WeakMap<ClusterState, { writes: number; top: Ref; pods: ModelSet<Pod> }>();

/** The pods of `podsOf`, as a set that can be asked at every record without reading them all. */
export function podSetOf(state: ClusterState, top: Ref): ModelSet<Pod> {
  const last = lastAsked.get(state);
  if (last?.writes === state.writes && sameRef(last.top, top)) return last.pods;
  const pods = freshPodSetOf(state, top);
  lastAsked.set(state, { writes: state.writes, top, pods });
  return pods;
}

function freshPodSetOf(state: ClusterState, top: Ref): ModelSet<Pod> {
  const owners = ownersUnder(state, top);
  const children = owners.filter(isController);
  const sets = [top, ...children].map((owner) => state.setOf(scopes.podsOwnedBy(owner)));
  if (sets.every(({ size }) => size <= FEW_PODS)) return ModelSet.of(podsOf(state, top, owners));
  const childNames = new Set(children.map(({ name }) => name));
  const belongs = (owner: string): boolean => {
    const [kind = '', name = ''] = owner.split('/');
    return kind === top.kind || childNames.has(name) || !state.controller({ kind, namespace: top.namespace, name });
  };
  const partsOfSets = sets.map((set) => set.by(directOwnerOf).entries());
  const sizes = new Map<string, number>();
  for (const [owner, { size }] of partsOfSets.flat())
    if (belongs(owner)) sizes.set(owner, Math.max(size, sizes.get(owner) ?? 0));
  const whole = partsOfSets.findIndex(
    (parts) => parts.length === sizes.size && parts.every(([owner, { size }]) => sizes.get(owner) === size),
  );
  const named = { name: keyOf(top), basis: [...sizes.keys()].sort().join() };
  return (
    sets[whole] ?? state.setOf(scopes.kind('Pod', top.namespace)).where((pod) => sizes.has(directOwnerOf(pod)), named)
  );
}

function isExact({ operator, values }: Requirement): boolean {
  return operator === 'In' && values.length === 1;
}

/** The members whose labels a selector matches. All selectors on one label share one view, so a set takes one `labelsOf`. */
export function selectedFrom<Member extends Model>(
  all: ModelSet<Member>,
  selector: Selector,
  labelsOf: (member: Member) => Labels,
): ModelSet<Member> {
  const narrowed = selector
    .filter(isExact)
    .reduce(
      (set, { key, values: [value = ''] }) =>
        set.by((member) => labelValue(labelsOf(member), key), { name: `label ${key}` }).get(value),
      all,
    );
  const rest = selector.filter((requirement) => !isExact(requirement));
  return rest.length === 0
    ? narrowed
    : narrowed.where((member) => matches(rest, labelsOf(member)), { name: `selector ${formatSelector(rest)}` });
}

export function podsMatching(state: ClusterState, namespace: string, selector: Selector | undefined): ModelSet<Pod> {
  return selector
    ? selectedFrom(state.setOf(scopes.kind('Pod', namespace)), selector, ({ labels }) => labels)
    : new ModelSet();
}

type Selecting = ModelOf<'Service' | 'PodDisruptionBudget' | 'NetworkPolicy'>;

/** One label that every pod it selects must have, or '' where it has no such demand. */
export function demandedLabelOf({ selector }: { readonly selector?: Selector }): string {
  const exact = selector?.findLast(isExact);
  return exact ? `${exact.key}=${exact.values[0]}` : '';
}

/** A selector that matches these labels demands one of these. */
export function demandsMetBy(labels: Labels): string[] {
  return ['', ...Object.entries(labels).map(([key, value]) => `${key}=${value}`)];
}

/** The Services, budgets or NetworkPolicies that select any of these sets of labels, by name. The others are not read. */
export function selecting<Kind extends Selecting['kind']>(
  state: ClusterState,
  kind: Kind,
  namespace: string,
  labelSets: readonly Labels[],
): ModelOf<Kind>[] {
  const all = state.setOf(scopes.kind<Selecting['kind']>(kind, namespace));
  if (all.size === 0) return [];
  const index = all.by(demandedLabelOf);
  return [...new Set(labelSets.flatMap(demandsMetBy))]
    .flatMap((label) => index.get(label).list())
    .filter(({ selector }) => labelSets.some((labels) => matches(selector, labels)))
    .sort(compareRefs) as ModelOf<Kind>[];
}
