import { formatTime, type History, listOf, type ModelKind, type Ref } from '../kube/index.js';

/**
 * Marks the end of the first list, and each later statement of coverage, with the sentences that say what the input
 * was seen to lack.
 */
export const COVERAGE_TOPIC = 'coverage';

const WITHOUT_KIND: Readonly<Record<string, string>> = {
  Pod: 'Pods were not recorded, so nothing is known of what runs or fails.',
  Node: 'Nodes were not recorded: drains, lost nodes and zones are unknown.',
};

function partialLists(history: History): readonly string[] {
  const [latest] = history.marks<string[]>(COVERAGE_TOPIC, undefined, { newestFirst: true, limit: 1 });
  // A trim takes the mark away.
  if (latest || history.start.sequence > 1) return latest?.data ?? [];
  return [
    'The first list of the cluster is not complete, so objects may be missing and no finding has been looked for.',
  ];
}

/** Every field of a request asks, about the same history. */
const partialListsByHistory = new WeakMap<History, readonly string[]>();

function missingNamespace(history: History, name: string): string[] {
  const { state } = history;
  const holds = (kind: string): boolean => state.list(kind as Exclude<ModelKind, 'Event'>, name).length > 0;
  if (state.get('Namespace', undefined, name) || holds('Pod') || history.coverage().kinds.some(holds)) return [];
  const last = history.lastSeen({ kind: 'Namespace', name });
  return last
    ? [`Namespace "${name}" does not exist: it was gone by ${formatTime(last.timeMs)}.`]
    : [`Namespace "${name}" does not exist, or nothing in it was recorded.`];
}

function watchedNamespaces(history: History): readonly string[] | undefined {
  // A twin that has nodes watches every namespace, and this spares it reading the log.
  return history.state.covers('Node') ? undefined : history.recording().namespaces;
}

function outsideScope(history: History, namespace: string | undefined): string[] {
  const watched = watchedNamespaces(history);
  if (watched && !watched.includes(namespace ?? '')) {
    const lead = namespace === undefined ? 'The rest of the cluster' : `Namespace "${namespace}"`;
    return [`${lead} is not watched: the twin sees only ${listOf(watched)}.`];
  }
  return namespace === undefined || watched ? [] : missingNamespace(history, namespace);
}

/** Why the silence of an answer about this moment proves nothing, in sentences. An all-clear needs this to be empty. */
export function blindSpots(history: History, namespace?: string): string[] {
  const partial = partialListsByHistory.get(history) ?? partialLists(history);
  partialListsByHistory.set(history, partial);
  return [
    ...partial,
    ...Object.entries(WITHOUT_KIND).flatMap(([kind, cost]) => (history.state.covers(kind) ? [] : cost)),
    ...outsideScope(history, namespace),
  ];
}

/** For an answer about one object, to which the namespaces that are not watched are nothing. */
export function blindSpotsAround(history: History, { namespace }: Ref): string[] {
  return blindSpots(history, watchedNamespaces(history) && namespace);
}
