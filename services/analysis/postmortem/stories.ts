import {
  groupBy,
  type History,
  keyOf,
  MINUTE_MS,
  nodeRef,
  partitionPoint,
  type Ref,
  replicaGroupOf,
  sameRef,
  uniqueRefs,
} from '../../kube/index.js';
import { beganMs, type Eviction, type EvictionCascade } from '../cascades/index.js';
import { endsWithNode, isPressure } from '../disruptions/index.js';
import { FINDING_KINDS, type Finding, isAtLeast, severityRank, traitsOf } from '../findings/index.js';
import { type Outage, outagesOf, workloadGroup } from '../spread/index.js';

/** Findings, cascades and outages that belong together. Each list is oldest first. */
export interface Story {
  readonly findings: readonly Finding[];
  readonly cascades: readonly EvictionCascade[];
  readonly outages: readonly Outage[];
  /** `keyOf` each workload with an outage. */
  readonly down: ReadonlySet<string>;
  /** The findings that neither another finding nor a cascade explains. */
  readonly origins: readonly Finding[];
  /** Its cascades from the first that did real harm. Those before only set the stage. */
  readonly blows: readonly EvictionCascade[];
  /** When the harm began. */
  readonly beganMs: number;
}

type Part = Finding | EvictionCascade | Outage;

/** A finding that begins this close to a cascade, on its node or its victims, is part of it. */
const NEAR_MS = 2 * MINUTE_MS;

/** Its workload or, for a bare pod, itself. */
export function groupOfVictim(history: History, { pod, sequence }: Pick<Eviction, 'pod' | 'sequence'>): Ref {
  return replicaGroupOf(history.at(sequence).state, pod) ?? pod;
}

/** Parts by what they are about, so that those of one subject and time are found without reading the rest. */
class BySubject<Item extends { readonly subject: Ref }> {
  private readonly lists: ReadonlyMap<string, readonly Item[]>;

  /** `items` are oldest first. */
  constructor(
    items: readonly Item[],
    private readonly timeMsOf: (item: Item) => number,
  ) {
    this.lists = groupBy(items, ({ subject }) => keyOf(subject));
  }

  between(subject: Ref, fromMs: number, toMs: number): readonly Item[] {
    const list = this.lists.get(keyOf(subject)) ?? [];
    return list.slice(
      partitionPoint(list, (item) => this.timeMsOf(item) < fromMs),
      partitionPoint(list, (item) => this.timeMsOf(item) <= toMs),
    );
  }
}

function findingsOfCascade(history: History, cascade: EvictionCascade, findings: BySubject<Finding>): Finding[] {
  const { evictions, nodeNames, episodes, cause } = cascade;
  const [fromMs, toMs] = [beganMs(episodes[0]), (evictions.at(-1)?.timeMs ?? 0) + NEAR_MS];
  const victims = uniqueRefs(evictions.flatMap((each) => [each.pod, groupOfVictim(history, each)]));
  return [
    ...victims
      .flatMap((victim) => findings.between(victim, fromMs - 1000, toMs))
      .filter((finding) => traitsOf(finding).followsLoss),
    ...nodeNames
      .flatMap((name) => findings.between(nodeRef(name), fromMs - NEAR_MS, toMs))
      .filter(({ kind }) => kind === 'EVICTION_CASCADE' || (cause === 'NODE_LOST' && traitsOf({ kind }).followsLoss)),
  ];
}

function overlap(a: Finding, b: Finding): boolean {
  return a.sinceMs <= (b.resolvedAtMs ?? Infinity) && b.sinceMs <= (a.resolvedAtMs ?? Infinity);
}

function imbalanceAround(full: Finding, imbalances: readonly Finding[]): Finding | undefined {
  const isMerelyFull = full.kind === 'NODE_OVERLOADED' && full.peakSeverity === 'INFO';
  return isMerelyFull ? imbalances.find((other) => overlap(full, other)) : undefined;
}

/** The node that a CONCENTRATED finding leans on. */
export function pileNodeOf({ kind, related }: Finding): string | undefined {
  return kind === 'CONCENTRATED' && related.length === 1 ? related[0]?.name : undefined;
}

export function isSameOutage(a: Outage, b: Outage): boolean {
  return a.onset.sequence === b.onset.sequence && sameRef(a.subject, b.subject);
}

class Links {
  private readonly parents = new Map<Part, Part>();

  rootOf(part: Part): Part {
    let root = part;
    const path: Part[] = [];
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) {
      path.push(root);
      root = parent;
    }
    for (const each of path) this.parents.set(each, root);
    return root;
  }

  join(a: Part, b: Part | undefined): void {
    const [one, other] = [this.rootOf(a), this.rootOf(b ?? a)];
    if (one !== other) this.parents.set(one, other);
  }
}

/** A careful drain, and a spot node that goes and is deleted, are part of ordinary life. */
function isUnplanned({ cause, depth, episodes }: EvictionCascade): boolean {
  if (cause === 'NODE_LOST') return episodes.some(({ spell }) => !spell || !endsWithNode(spell));
  return isPressure(cause) || cause === 'PREEMPTION' || depth > 1;
}

function needsMending({ kind, peakSeverity, resolvedAtMs }: Finding): boolean {
  const staysWrong = (kind === 'IMBALANCED' || kind === 'SPREAD_VIOLATED') && resolvedAtMs === undefined;
  return staysWrong || isAtLeast(peakSeverity, 'WARNING');
}

export function isIncident({ findings, cascades, outages }: Story): boolean {
  return outages.length > 0 || cascades.some(isUnplanned) || findings.some(needsMending);
}

/** These set the stage: where a cascade follows, that is what struck. */
export function isPrecondition({ kind }: Finding): boolean {
  return traitsOf({ kind }).isRisk === true;
}

export function stillHolds({ kind, resolvedAtMs }: Finding): boolean {
  return resolvedAtMs === undefined && !traitsOf({ kind }).isEvent;
}

/** A finding that adds nothing: a detail of an outage or of another finding, or a risk that did not come true. */
export function isBeside({ outages, findings, down }: Story, finding: Finding): boolean {
  const { kind, subject, causedBy, peakSeverity } = finding;
  if (kind === 'NO_ENDPOINTS') return finding.affected.some((each) => down.has(keyOf(each)));
  const wentDown = down.has(keyOf(subject));
  if (kind === 'CONCENTRATED') return outages.length > 0 && !wentDown;
  if (kind === 'UNSCHEDULABLE' || kind === 'STALLED') return wentDown;
  if (kind === 'DEGRADED') return wentDown || causedBy?.kind === 'UNSCHEDULABLE';
  return kind === 'NODE_OVERLOADED' && peakSeverity === 'INFO' && findings.some((other) => other.kind === 'IMBALANCED');
}

function storyOf(parts: readonly Part[], explained: ReadonlySet<Finding>): Story {
  const findings = parts.filter((part) => 'severity' in part);
  const cascades = parts.filter((part) => 'episodes' in part);
  const outages = parts.filter((part) => 'onset' in part);
  const origins = findings.filter((finding) => !explained.has(finding));
  const firstBlow = cascades.findIndex((cascade) => isUnplanned(cascade) || cascade.outages.length > 0);
  const blows = cascades.slice(Math.max(firstBlow, 0));
  const starts = [...blows.map(({ episodes }) => beganMs(episodes[0])), ...outages.map(({ fromMs }) => fromMs)];
  const sources =
    starts.length > 0 ? origins.filter((each) => !isPrecondition(each)) : origins.length > 0 ? origins : findings;
  return {
    findings,
    cascades,
    outages,
    down: new Set(outages.map(({ subject }) => keyOf(subject))),
    origins,
    blows,
    beganMs: Math.min(...starts, ...sources.map(({ sinceMs }) => sinceMs)),
  };
}

function weightOf({ outages, findings, cascades }: Story): number[] {
  const peak = findings.reduce((most, { peakSeverity }) => Math.max(most, severityRank(peakSeverity)), 0);
  const size = findings.reduce((sum, { related }) => sum + 1 + related.length, 0);
  return [outages.reduce((sum, { seconds }) => sum + seconds, 0), peak, cascades.length, size];
}

/** Every outage of the workloads that these findings were raised for, oldest first. */
function outagesRaised(history: History, findings: readonly Finding[], since: number): Outage[] {
  const subjects = uniqueRefs(findings.filter(({ kind }) => kind === 'OUTAGE').map(({ subject }) => subject));
  return subjects.flatMap((subject) => outagesOf(history, workloadGroup(subject), since));
}

/** The heaviest first. An outage takes part if a cascade caused it, or if it began while its finding held. */
export function storiesOf(
  history: History,
  findings: readonly Finding[],
  cascades: readonly EvictionCascade[],
  { since, namespace }: { since: number; namespace?: string },
): Story[] {
  const sorted = findings.toSorted(
    (a, b) => a.sinceMs - b.sinceMs || FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind),
  );
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const bySubject = new BySubject(sorted, ({ sinceMs }) => sinceMs);
  const raised = new BySubject(outagesRaised(history, findings, since), ({ fromMs }) => fromMs);
  const imbalances = findings.filter(({ kind }) => kind === 'IMBALANCED');
  const piles = groupBy(findings, pileNodeOf);
  const links = new Links();
  const explained = new Set<Finding>();
  const outages = new Map<string, Outage>();
  const explain = (finding: Finding, cause: Part): void => {
    links.join(finding, cause);
    explained.add(finding);
  };
  const taken = (outage: Outage): Outage => {
    const key = `${outage.onset.sequence} ${keyOf(outage.subject)}`;
    if (!outages.has(key)) outages.set(key, outage);
    return outages.get(key) as Outage;
  };
  for (const finding of findings) {
    const { kind, subject, sinceMs, resolvedAtMs = Infinity, causedBy } = finding;
    const cause = byId.get(causedBy?.id ?? '') ?? imbalanceAround(finding, imbalances);
    if (cause) explain(finding, cause);
    const pile = pileNodeOf(finding);
    if (pile)
      links.join(
        finding,
        piles.get(pile)?.find((other) => overlap(finding, other)),
      );
    if (kind === 'OUTAGE')
      for (const outage of raised.between(subject, sinceMs, resolvedAtMs)) explain(finding, taken(outage));
  }
  for (const cascade of cascades) {
    for (const finding of findingsOfCascade(history, cascade, bySubject)) explain(finding, cascade);
    for (const outage of cascade.outages)
      if ((namespace ?? outage.subject.namespace) === outage.subject.namespace) links.join(cascade, taken(outage));
  }
  const inOrder = [...outages.values()].sort((a, b) => a.onset.sequence - b.onset.sequence);
  return [...groupBy<Part, Part>([...sorted, ...cascades, ...inOrder], (part) => links.rootOf(part)).values()]
    .map((parts) => storyOf(parts, explained))
    .map((story) => ({ story, weight: weightOf(story) }))
    .sort(
      (a, b) =>
        b.weight.map((weight, index) => weight - (a.weight[index] as number)).find(Boolean) ??
        a.story.beganMs - b.story.beganMs,
    )
    .map(({ story }) => story);
}
