import {
  type ConditionSpan,
  compareRefs,
  compareText,
  controllersUnder,
  type Evidence,
  type History,
  isFinished,
  nodeRef,
  once,
  ownerChain,
  type Pod,
  podsOf,
  type Ref,
  type Scope,
  type Severity,
  sameRef,
  scopes,
  uniqueRefs,
  workloadOf,
} from '../../kube/index.js';
import {
  FINDING_KINDS,
  type Finding,
  type FindingKind,
  type FoldedHistory,
  isAtLeast,
  severityRank,
} from './finding.js';
import { coversItsNode, FindingIndex, REACH_OTHER_NODES } from './finding-index.js';
import { blindSpans } from './kinds/blind.js';
import { FindingReader } from './reader.js';

export interface FindingFilter {
  /** A sequence: findings that resolved after it are included. */
  readonly since?: number;
  readonly kinds?: readonly FindingKind[];
  readonly minSeverity?: Severity;
  readonly namespace?: string;
  /** For a caller who is limited to these: it hears of lost nodes, and else only of those that held its pods. */
  readonly near?: readonly string[];
  /** Only for the newest position of a cluster that should be watched now: BLIND reads it. */
  readonly wallClockMs?: number;
}

export function spansSince(history: FoldedHistory, since: number, wallClockMs?: number): ConditionSpan[] {
  const sinceMs = history.at(since).position.timeMs;
  return [...blindSpans(history, sinceMs, wallClockMs), ...history.conditions({ since })];
}

/** Nothing else that is said of such a node can be trusted. */
function isSilentNode({ kind, cause }: Finding): boolean {
  return cause === 'NODE_UNREACHABLE' && (kind === 'STALE_RUNNING' || kind === 'NODE_LOST');
}

function worstFirst(a: Finding, b: Finding): number {
  return (
    Number(a.resolvedAtMs !== undefined) - Number(b.resolvedAtMs !== undefined) ||
    severityRank(b.severity) - severityRank(a.severity) ||
    Number(isSilentNode(b)) - Number(isSilentNode(a)) ||
    FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind) ||
    compareRefs(a.subject, b.subject) ||
    a.openedAtMs - b.openedAtMs ||
    compareText(a.id, b.id)
  );
}

function distinct(findings: readonly Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [finding.id, finding])).values()];
}

function nodesThatHeld(history: History, within: readonly Scope<Pod>[], since: number | undefined): Set<string> {
  const seen = within.flatMap((scope) => history.lastSeenIn(scope, since ?? history.position.sequence));
  return new Set(seen.flatMap(({ model }) => model.nodeName ?? []));
}

/** A large cluster can have findings on thousands of nodes: only those that held one of these pods are worth putting into words. */
function nearPods(
  history: History,
  within: readonly Scope<Pod>[],
  since: number | undefined,
): (finding: Finding) => boolean {
  const nodeNames = once(() => nodesThatHeld(history, within, since));
  return ({ kind, subject }) =>
    subject.kind !== 'Node' || REACH_OTHER_NODES.includes(kind) || nodeNames().has(subject.name);
}

function touchesNamespace(finding: Finding, namespace: string): boolean {
  const { kind, subject } = finding;
  if (kind === 'BLIND') return true;
  if (subject.kind !== 'Node') return (subject.namespace ?? subject.name) === namespace;
  return [...finding.affected, ...finding.related].some((ref) => ref.namespace === namespace);
}

function nearNamespaces(history: History, namespaces: readonly string[], since: number): (finding: Finding) => boolean {
  const isNear = nearPods(
    history,
    namespaces.map((namespace) => scopes.kind('Pod', namespace)),
    since,
  );
  return (finding) =>
    REACH_OTHER_NODES.includes(finding.kind)
      ? namespaces.some((namespace) => touchesNamespace(finding, namespace))
      : finding.kind === 'NODE_LOST' || isNear(finding);
}

/** Open findings first, then resolved ones; within each, the worst first. */
export function findingsAt(history: FoldedHistory, filter: FindingFilter = {}): Finding[] {
  const { kinds, minSeverity = 'INFO', namespace, near, wallClockMs } = filter;
  const since = Math.min(filter.since ?? Infinity, history.position.sequence);
  const spans = spansSince(history, since, wallClockMs).filter(
    ({ condition }) => kinds?.includes(condition.kind as FindingKind) ?? true,
  );
  const findings = new FindingReader(history, wallClockMs)
    .findingsOf(spans, since)
    .filter(({ severity }) => isAtLeast(severity, minSeverity))
    .sort(worstFirst);
  if (namespace === undefined) return near ? findings.filter(nearNamespaces(history, near, since)) : findings;
  return findings
    .filter(nearPods(history, [scopes.kind('Pod', namespace)], since))
    .filter((finding) => touchesNamespace(finding, namespace));
}

/** Open or resolved. */
export function findingById(history: FoldedHistory, id: string, wallClockMs?: number): Finding | undefined {
  const folded = history.conditions({ id, since: history.start.sequence });
  const spans =
    folded.length > 0 ? folded : blindSpans(history, 0, wallClockMs).filter(({ condition }) => condition.id === id);
  return new FindingReader(history, wallClockMs).findingOf(spans, 0);
}

/** The finding, then what explains it, and so on to the root. */
export function causalChain(finding: Finding): Finding[] {
  const chain: Finding[] = [];
  for (let link: Finding | undefined = finding; link && !chain.some(({ id }) => id === link?.id); link = link.causedBy)
    chain.push(link);
  return chain;
}

const lastAsked = new WeakMap<History, { readonly filter: FindingFilter; readonly index: FindingIndex }>();

/** A page of workloads asks the same for each of them. */
function sharedIndex(history: FoldedHistory, filter: Pick<FindingFilter, 'since' | 'wallClockMs'>): FindingIndex {
  const { wallClockMs } = filter;
  const last = lastAsked.get(history);
  if (last && last.filter.since === filter.since && last.filter.wallClockMs === wallClockMs) return last.index;
  const since = Math.min(filter.since ?? Infinity, history.position.sequence);
  const index = new FindingIndex(
    history.state,
    new FindingReader(history, wallClockMs),
    spansSince(history, since, wallClockMs),
    since,
  );
  lastAsked.set(history, { filter, index });
  return index;
}

/** The findings that affect a workload, or any link of an owner chain, with what caused them: root causes first. */
export function findingsOfWorkload(
  history: FoldedHistory,
  workload: Ref,
  filter: Pick<FindingFilter, 'since' | 'wallClockMs'> = {},
): Finding[] {
  const { state } = history;
  const controller = state.controller(workload);
  const links = [workload, ...controllersUnder(state, workload)];
  const top = (controller && ownerChain(state, controller).at(-1)) ?? workload;
  const index = sharedIndex(history, filter);
  const nodeNames = nodesThatHeld(history, links.map(scopes.podsOwnedBy), filter.since);
  const inUse = once(() => new Set(podsOf(state, workload).flatMap((pod) => (isFinished(pod) ? [] : pod.nodeName))));
  const ofNodes = [...nodeNames]
    .flatMap((name) => index.about(nodeRef(name)))
    .filter((finding) => coversItsNode(finding) && inUse().has(finding.subject.name));
  const own = distinct([
    ...index.blind(),
    ...links.flatMap((link) => index.about(link)),
    ...ofNodes,
    ...index.affecting(top, nodeNames),
  ]).sort(worstFirst);
  const rootsFirst = own.flatMap((finding) => causalChain(finding).reverse());
  const ownIds = new Set(own.map(({ id }) => id));
  const isWanted = ({ id, resolvedAtMs }: Finding): boolean => resolvedAtMs === undefined || ownIds.has(id);
  return distinct(rootsFirst.filter(isWanted));
}

/** The findings that bear on an object or on a link of its diagnosis, with what caused them: root causes first. */
export function findingsAbout(
  history: FoldedHistory,
  { subject, chain }: { readonly subject: Ref; readonly chain: readonly Evidence[] },
  filter: Pick<FindingFilter, 'since' | 'wallClockMs'>,
): Finding[] {
  const { state } = history;
  if (subject.kind === 'Namespace') return findingsAt(history, { ...filter, namespace: subject.name });
  const pod = subject.kind === 'Pod' ? history.lastSeen({ ...subject, kind: 'Pod' })?.model : undefined;
  const links = uniqueRefs([
    subject,
    ...chain.map((link) => link.subject),
    ...(pod && workloadOf(state, pod) ? [workloadOf(state, pod) as Ref] : []),
  ]);
  const index = sharedIndex(history, filter);
  const ofItsNode = pod?.nodeName === undefined ? [] : index.about(nodeRef(pod.nodeName));
  const own = distinct([
    ...index.blind(),
    ...links.flatMap((link) => index.about(link)),
    ...ofItsNode.filter(({ related }) => related.some((ref) => sameRef(ref, subject))),
  ]).sort(worstFirst);
  const symptoms =
    subject.kind === 'Node' && own.length > 0
      ? index
          .all()
          .filter((each) => causalChain(each).some((cause) => sameRef(cause.subject, subject)))
          .sort(worstFirst)
      : [];
  const workloads = links.filter((ref) => state.controller(ref) ?? podsOf(state, ref).length > 0);
  return distinct([
    ...workloads.flatMap((workload) => findingsOfWorkload(history, workload, filter)),
    ...[...own, ...symptoms].flatMap((finding) => causalChain(finding).reverse()).filter(({ id }) => index.has(id)),
  ]);
}
