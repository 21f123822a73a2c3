import {
  CONTROLLER_KINDS,
  compareRefs,
  guessedKindInfo,
  type History,
  InputError,
  isFinished,
  isSpellingOf,
  kindInfo,
  listOf,
  type Metadata,
  ownerChain,
  type Ref,
  refOf,
  resolveKind,
  scopes,
  uniqueRefs,
  workloadName,
  workloadsOf,
} from '../../kube/index.js';

const FRONT_KINDS: readonly string[] = ['Service', 'Ingress', 'PersistentVolumeClaim', 'HorizontalPodAutoscaler'];
const MOST_SUGGESTIONS = 8;

function customKinds(history: History): string[] {
  return history.coverage().kinds.filter((kind) => !kindInfo(kind));
}

/** What a namespace is judged by: the tops of its owner chains, and what stands in front of them or beside them. */
export function subjectsIn(history: History, namespace: string): Ref[] {
  const { state } = history;
  const barePods = state.pods(namespace).filter((pod) => !pod.owner && !isFinished(pod));
  const resources = customKinds(history)
    .flatMap((kind) => state.list(kind, namespace))
    .filter((each) => !(each as Metadata).owner);
  return [
    ...uniqueRefs([...workloadsOf(state, namespace), ...resources, ...barePods]),
    ...FRONT_KINDS.flatMap((kind) => state.list(kind, namespace).map(refOf)),
  ];
}

/** Every owner that a pod or controller names, recorded or not. */
function ownersNamed({ state }: History, namespace: string | undefined): Ref[] {
  const owned = [...state.pods(namespace), ...CONTROLLER_KINDS.flatMap((kind) => state.list(kind, namespace))];
  const oneOfEach = new Map(owned.map((each) => [`${each.namespace}/${each.owner?.kind}/${each.owner?.name}`, each]));
  return uniqueRefs([...oneOfEach.values()].flatMap((each) => ownerChain(state, each)));
}

/** Those that exist or, if none does, those that were deleted. */
function bearers(history: History, kinds: readonly string[], namespace: string | undefined, name: string): Ref[] {
  const isClusterWide = (kind: string): boolean => kindInfo(kind)?.namespaced === false;
  const ofKind = (kind: string, past: boolean): Ref[] => {
    const whole = [namespace, undefined]
      .filter((each) => each === undefined || !isClusterWide(kind))
      .map((each) => ({ kind, namespace: each, name }));
    const exact = whole.find((ref) => (past ? history.lastSeen(ref) : history.state.get(kind, ref.namespace, name)));
    if (exact || namespace !== undefined || isClusterWide(kind)) return exact ? [exact] : [];
    const all = past ? history.lastSeenIn(scopes.kind(kind)).map(({ model }) => model) : history.state.list(kind);
    return uniqueRefs(all.filter((each) => each.name === name));
  };
  for (const past of [false, true])
    for (const kind of kinds) {
      const found = ofKind(kind, past);
      if (found.length > 0) return found;
    }
  return [];
}

function notFound(
  history: History,
  spelling: string,
  kind: string | undefined,
  namespace: string | undefined,
): InputError {
  const name = spelling.slice(spelling.indexOf('/') + 1);
  const isWorkload = kind === undefined || (CONTROLLER_KINDS as readonly string[]).includes(kind);
  const all: Ref[] = isWorkload
    ? workloadsOf(history.state, namespace)
    : history.state.named(scopes.kind(kind, kindInfo(kind)?.namespaced === false ? undefined : namespace)).map(refOf);
  const near = all.filter((each) => each.name.includes(name) || name.includes(each.name));
  const names = (near.length > 0 ? near : all).map(
    (each) => `${workloadName(each)}${namespace || !each.namespace ? '' : ` (-n ${each.namespace})`}`,
  );
  const hint =
    names.length > 0
      ? `There ${names.length === 1 ? 'is' : 'are'} ${listOf(names, MOST_SUGGESTIONS)}.`
      : 'There is none of its kind.';
  return new InputError(
    `No ${isWorkload ? 'workload' : 'object'} "${spelling}"${namespace && kindInfo(kind ?? '')?.namespaced !== false ? ` in namespace "${namespace}"` : ''} in the record up to this position. ${hint}`,
  );
}

/**
 * The object that an operator means. Without a kind, a workload goes first, then a node, a pod and the rest. Without a
 * namespace, the name must be in one only.
 */
export function findSubject(
  history: History,
  kindSpelling: string | undefined,
  namespace: string | undefined,
  name: string,
): Ref {
  const spelling = kindSpelling ? `${kindSpelling}/${name}` : name;
  const info = kindSpelling ? resolveKind(history, kindSpelling) : undefined;
  const kinds = info
    ? [info.kind]
    : kindSpelling
      ? []
      : [...CONTROLLER_KINDS, 'Node', 'Pod', ...FRONT_KINDS, 'Namespace', ...customKinds(history)];
  const isMeant = (ref: Ref): boolean =>
    ref.name === name &&
    (!kindSpelling ||
      ref.kind === info?.kind ||
      isSpellingOf(kindInfo(ref.kind) ?? guessedKindInfo(ref.kind), kindSpelling));
  const tops = kindSpelling ? [] : workloadsOf(history.state, namespace).filter(isMeant);
  const recorded = tops.length > 0 ? tops : bearers(history, kinds, namespace, name);
  const found = recorded.length > 0 ? recorded : ownersNamed(history, namespace).filter(isMeant);
  const [first, second] = found.sort(compareRefs);
  if (first && !second) return first;
  if (first && first.namespace !== found.at(-1)?.namespace)
    throw new InputError(
      `"${spelling}" exists in the namespaces ${listOf([...new Set(found.map((ref) => ref.namespace ?? ''))], 10)}. Choose one with -n.`,
    );
  if (first) throw new InputError(`"${spelling}" is ambiguous. Name one of: ${found.map(workloadName).join(', ')}.`);
  if (kindSpelling && !info)
    throw new InputError(`The twin knows no kind "${kindSpelling}", and nothing names an owner "${spelling}".`);
  // Here absence proves nothing, and the diagnosis says so.
  if (info && (!history.state.covers(info.kind) || (info.kind === 'Namespace' && subjectsIn(history, name).length > 0)))
    return { kind: info.kind, namespace: info.namespaced ? (namespace ?? 'default') : undefined, name };
  throw notFound(history, spelling, info?.kind, namespace);
}
