import { groupBy, type History, keyOf, MINUTE_MS, type Ref, replicaGroupOf, sameRef } from '../../kube/index.js';
import { beganMs, type Eviction, type EvictionCascade } from '../cascades/index.js';
import { endsWithNode, isPressure } from '../disruptions/index.js';
import { FINDING_KINDS, type Finding, type FindingKind, isAtLeast, severityRank } from '../findings/index.js';
import type { Outage } from '../spread/index.js';

/** Findings, cascades and outages that belong together. Each list is oldest first. */
export interface Story {
  readonly findings: readonly Finding[];
  readonly cascades: readonly EvictionCascade[];
  readonly outages: readonly Outage[];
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
const ABOUT_ITS_NODE: readonly FindingKind[] = ['NODE_LOST', 'EVICTION_CASCADE', 'STALE_RUNNING', 'STUCK_TERMINATING'];
const ABOUT_ITS_VICTIMS: readonly FindingKind[] = [
  'ADMISSION_LOOP',
  'STUCK_TERMINATING',
  'NOT_REPLACED',
  'SPREAD_VIOLATED',
  'CONCENTRATED',
  'UNSCHEDULABLE',
  'DEGRADED',
];

/** Its workload or, for a bare pod, itself. */
export function groupOfVictim(history: History, { pod, sequence }: Pick<Eviction, 'pod' | 'sequence'>): Ref {
  return replicaGroupOf(history.at(sequence).state, pod) ?? pod;
}

function explainer(history: History, cascade: EvictionCascade): (finding: Finding) => boolean {
  const { evictions, nodeNames, episodes, cause } = cascade;
  const [fromMs, toMs] = [beganMs(episodes[0]), (evictions.at(-1)?.timeMs ?? 0) + NEAR_MS];
  const victims = new Set(evictions.flatMap((each) => [keyOf(each.pod), keyOf(groupOfVictim(history, each))]));
  return ({ kind, subject, sinceMs }) => {
    if (sinceMs > toMs) return false;
    if (subject.kind !== 'Node')
      return sinceMs >= fromMs - 1000 && ABOUT_ITS_VICTIMS.includes(kind) && victims.has(keyOf(subject));
    const fits = kind === 'EVICTION_CASCADE' || (cause === 'NODE_LOST' && ABOUT_ITS_NODE.includes(kind));
    return fits && sinceMs >= fromMs - NEAR_MS && nodeNames.includes(subject.name);
  };
}

function overlap(a: Finding, b: Finding): boolean {
  return a.sinceMs <= (b.resolvedAtMs ?? Infinity) && b.sinceMs <= (a.resolvedAtMs ?? Infinity);
}

function isPartOfImbalance(full: Finding, other: Finding): boolean {
  return (
    full.kind === 'NODE_OVERLOADED' &&
    other.kind === 'IMBALANCED' &&
    full.peakSeverity === 'INFO' &&
    overlap(full, other)
  );
}

/** The node that a CONCENTRATED finding leans on. */
export function pileNodeOf({ kind, related }: Finding): string | undefined {
  return kind === 'CONCENTRATED' && related.length === 1 ? related[0]?.name : undefined;
}

export function isOutageOf({ kind, subject, sinceMs }: Finding, outage: Outage): boolean {
  return kind === 'OUTAGE' && sameRef(subject, outage.subject) && Math.abs(sinceMs - outage.fromMs) <= 2000;
}

export function isSameOutage(a: Outage, b: Outage): boolean {
  return a.onset.sequence === b.onset.sequence && sameRef(a.subject, b.subject);
}

class Links {
  private readonly parents = new Map<Part, Part>();

  rootOf(part: Part): Part {
    let root = part;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    if (root !== part) this.parents.set(part, root);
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
  return ['CONCENTRATED', 'ANTI_AFFINITY_VIOLATED', 'SPREAD_VIOLATED', 'NODE_OVERLOADED'].includes(kind);
}

/** Findings about something that happened stay open for a while after it. Those about a state end with it. */
export function stillHolds({ kind, resolvedAtMs }: Finding): boolean {
  return resolvedAtMs === undefined && !['EVICTION_CASCADE', 'ADMISSION_LOOP', 'OOM_KILLED'].includes(kind);
}

/** A finding that adds nothing: a detail of an outage or of another finding, or a risk that did not come true. */
export function isBeside({ outages, findings }: Story, { kind, subject, causedBy, peakSeverity }: Finding): boolean {
  const wentDown = outages.some((outage) => sameRef(outage.subject, subject));
  if (kind === 'CONCENTRATED') return outages.length > 0 && !wentDown;
  if (kind === 'UNSCHEDULABLE') return wentDown;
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

function heavierFirst(a: Story, b: Story): number {
  const other = weightOf(b);
  return (
    weightOf(a)
      .map((weight, index) => (other[index] as number) - weight)
      .find(Boolean) ?? a.beganMs - b.beganMs
  );
}

/** The heaviest first. */
export function storiesOf(
  history: History,
  findings: readonly Finding[],
  cascades: readonly EvictionCascade[],
  outages: readonly Outage[],
): Story[] {
  const links = new Links();
  const explained = new Set<Finding>();
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  for (const finding of findings) {
    const cause = byId.get(finding.causedBy?.id ?? '') ?? findings.find((other) => isPartOfImbalance(finding, other));
    links.join(finding, cause);
    if (cause) explained.add(finding);
    const pile = pileNodeOf(finding);
    if (pile)
      links.join(
        finding,
        findings.find((other) => pileNodeOf(other) === pile && overlap(finding, other)),
      );
    for (const outage of outages.filter((each) => isOutageOf(finding, each))) {
      links.join(outage, finding);
      explained.add(finding);
    }
  }
  for (const cascade of cascades) {
    for (const finding of findings.filter(explainer(history, cascade))) {
      links.join(finding, cascade);
      explained.add(finding);
    }
    for (const outage of cascade.outages)
      links.join(
        cascade,
        outages.find((each) => isSameOutage(each, outage)),
      );
  }
  const sorted = findings.toSorted(
    (a, b) => a.sinceMs - b.sinceMs || FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind),
  );
  return [...groupBy<Part, Part>([...sorted, ...cascades, ...outages], (part) => links.rootOf(part)).values()]
    .map((parts) => storyOf(parts, explained))
    .sort(heavierFirst);
}
