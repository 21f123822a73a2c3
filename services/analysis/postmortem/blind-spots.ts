import { gapCaveats } from '../../kube/index.js';
import { blindSpots } from '../blind-spots.js';
import type { Dossier } from './dossier.js';

const MOST_CAVEATS = 10;

/** Their caveats qualify the remedy, not the record. */
const ABOUT_REMEDY: readonly string[] = ['CONCENTRATED', 'IMBALANCED'];

/** What the absence of a kind costs. */
const MISSING_KINDS: Readonly<Record<string, string>> = {
  Lease: 'Node heartbeats were not recorded: a lost node is dated from when Kubernetes noticed, up to a minute late.',
  Event: 'Events were not recorded: kills by the kernel that no pod shows are missing.',
  PodMetrics: 'Pod metrics were not recorded: what pods really used is known only from eviction messages.',
};

/** What the record lacks, as far as it bears on this document. */
export function blindSpotsOf({ history, fromMs, incidents, isSnapshot, leftOut, clock, namespace }: Dossier): string[] {
  const { state, start, position } = history;
  const cascades = incidents.flatMap((story) => story.cascades);
  const findings = incidents.flatMap((story) => story.findings);
  const isAboutMemory =
    cascades.some(({ cause }) => cause === 'MEMORY_PRESSURE') || findings.some(({ kind }) => kind === 'OOM_KILLED');
  const matters: Record<string, boolean> = {
    Lease: !isSnapshot && findings.some(({ kind }) => kind === 'NODE_LOST'),
    Event: isAboutMemory,
    PodMetrics: isAboutMemory,
  };
  const caveats = new Set(
    [
      ...cascades,
      ...incidents.flatMap((story) => story.outages),
      ...findings.filter(({ kind }) => !ABOUT_REMEDY.includes(kind)),
    ].flatMap((part) => part.caveats),
  );
  const gaps = gapCaveats(history, fromMs, position.timeMs, history.coverage().kinds);
  const earliestMs = Math.min(...incidents.map(({ beganMs }) => beganMs));
  const lacking = [
    ...blindSpots(history, namespace),
    isSnapshot &&
      'The record is a single snapshot. Times come from the objects themselves, and whatever was over or deleted by then has left no trace.',
    !isSnapshot &&
      earliestMs <= start.timeMs &&
      `The record begins at ${clock(start.timeMs)}, when the trouble was already there.`,
    leftOut > 0 &&
      `${leftOut} lesser findings and cascades are left out. Ask about a shorter time, a namespace or one finding.`,
    ...Object.entries(MISSING_KINDS).map(([kind, cost]) => matters[kind] && !state.covers(kind) && cost),
  ];
  const continuity = gaps.length === 0 && !isSnapshot ? ['The record has no gap in this period.'] : gaps;
  const isSaid = (caveat: string): boolean =>
    gaps.includes(caveat) || [...caveats].some((other) => other !== caveat && other.startsWith(caveat.slice(0, -1)));
  const own = [...caveats].filter((caveat) => !isSaid(caveat)).slice(0, MOST_CAVEATS);
  return [...continuity, ...lacking.filter((line) => typeof line === 'string'), ...own];
}
