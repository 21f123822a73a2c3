import { HOUR_MS, InputError } from '../../kube/index.js';
import { type EvictionCascade, evictionCascades } from '../cascades/index.js';
import { historyAt } from '../disruptions/index.js';
import {
  causalChain,
  type Finding,
  type FoldedHistory,
  findingById,
  findingsAt,
  severityRank,
} from '../findings/index.js';
import { diagnosed, type Incident } from './diagnoses.js';
import { clockFor } from './labels.js';
import { isIncident, type Story, storiesOf } from './stories.js';

export interface PostmortemScope {
  /** A sequence. */
  readonly since?: number;
  readonly namespace?: string;
  readonly findingId?: string;
}

/** All that one document is written from. */
export interface Dossier {
  readonly history: FoldedHistory;
  readonly namespace?: string;
  readonly fromMs: number;
  /** Those that it tells in full, the heaviest first. */
  readonly incidents: readonly Incident[];
  readonly lesserIncidents: readonly Story[];
  readonly routine: readonly Story[];
  /** Findings and cascades beyond the limits. */
  readonly leftOut: number;
  /** It is about one finding, and leaves out all else. */
  readonly isFocused: boolean;
  /** The record is one moment: a dump. */
  readonly isSnapshot: boolean;
  readonly clock: (timeMs: number) => string;
}

const MOST_INCIDENTS_TOLD = 4;
const MOST_FINDINGS = 400;
const MOST_CASCADES = 100;
const PLANNED: readonly string[] = ['DRAIN', 'SCALE_DOWN', 'EVICTION_API'];

function mostTelling(cascades: readonly EvictionCascade[]): EvictionCascade[] {
  const rank = ({ cause }: EvictionCascade): number => Number(PLANNED.includes(cause));
  const kept = new Set(
    cascades
      .toReversed()
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, MOST_CASCADES),
  );
  return cascades.filter((cascade) => kept.has(cascade));
}

function requireFinding(history: FoldedHistory, id: string): Finding {
  const finding = findingById(history, id);
  if (finding) return finding;
  throw new InputError(
    `No finding has the id "${id}" at this position. "twin findings --since 24h --verbose" shows the ids.`,
  );
}

/** A finding's causes, and a position a while before the first of them. */
function stretchAround(history: FoldedHistory, finding: Finding): { since: number; chain: Finding[] } {
  const chain = causalChain(finding);
  return {
    chain,
    since: historyAt(history, Math.min(...chain.map(({ sinceMs }) => sinceMs)) - HOUR_MS).position.sequence,
  };
}

export function dossierOf(history: FoldedHistory, { since: asked, namespace, findingId }: PostmortemScope): Dossier {
  const focus = findingId === undefined ? undefined : stretchAround(history, requireFinding(history, findingId));
  const start = history.start.sequence;
  const since = focus?.since ?? asked ?? start;
  const allFindings = findingsAt(history, { since, namespace }).filter(({ kind }) => kind !== 'BLIND');
  const allCascades = evictionCascades(history, { since: since > start ? since : undefined, namespace });
  const nearness = ({ sinceMs }: Finding): number =>
    focus ? Math.abs(sinceMs - (focus.chain[0]?.sinceMs ?? 0)) : -sinceMs;
  const ranked = allFindings.toSorted(
    (a, b) => (focus ? 0 : severityRank(b.peakSeverity) - severityRank(a.peakSeverity)) || nearness(a) - nearness(b),
  );
  const findings = [
    ...new Map([...(focus?.chain ?? []), ...ranked.slice(0, MOST_FINDINGS)].map((each) => [each.id, each])).values(),
  ];
  const cascades = focus ? allCascades.slice(0, MOST_CASCADES) : mostTelling(allCascades);
  const stories = storiesOf(history, findings, cascades, { since, namespace });
  const incidents = stories.filter((story) =>
    focus ? story.findings.some(({ id }) => id === findingId) : isIncident(story),
  );
  const fromMs = history.at(since).position.timeMs;
  return {
    history,
    namespace,
    fromMs,
    incidents: incidents.slice(0, MOST_INCIDENTS_TOLD).map((story) => diagnosed(history, story)),
    lesserIncidents: incidents.slice(MOST_INCIDENTS_TOLD),
    routine: focus ? [] : stories.filter((story) => !isIncident(story)),
    leftOut: focus ? 0 : allFindings.length - findings.length + allCascades.length - cascades.length,
    isFocused: focus !== undefined,
    isSnapshot: history.start.timeMs === history.position.timeMs,
    clock: clockFor(Math.min(fromMs, ...incidents.map(({ beganMs }) => beganMs)), history.position.timeMs),
  };
}
