import { countOf, desiredOf, formatDuration, groupBy, keyOf, qualifiedName, type Ref } from '../../kube/index.js';
import { beganMs, type Eviction, type EvictionCascade } from '../cascades/index.js';
import { controllerChanges, WATCH_SKEW_MS, wantedAfter } from '../disruptions/index.js';
import { type Finding, severityRank, traitsOf } from '../findings/index.js';
import type { Dossier } from './dossier.js';
import { capped, table } from './markdown.js';
import { groupOfVictim, type Story } from './stories.js';

export interface Harm {
  readonly subject: Ref;
  readonly what: string;
  readonly fromMs: number;
  readonly toMs?: number;
  /** It ended when the workload was scaled to zero or deleted, which is no recovery. */
  readonly abandoned?: boolean;
}

const MOST_ROWS = 25;

/** The most pods that were gone at one time, with no ready replacement. A lost node takes all of its pods at once. */
function mostMissing(evictions: readonly Eviction[]): number {
  const steps = evictions.flatMap(({ timeMs, recoveredAtMs = Infinity, cause }) => [
    { atMs: cause === 'NODE_LOST' ? 0 : timeMs, step: 1 },
    { atMs: recoveredAtMs, step: -1 },
  ]);
  let [missing, most] = [0, 0];
  for (const { step } of steps.sort((a, b) => a.atMs - b.atMs)) {
    missing += step;
    most = Math.max(most, missing);
  }
  return most;
}

function lossHarm(
  { history }: Dossier,
  cascade: EvictionCascade,
  subject: Ref,
  evictions: readonly [Eviction, ...Eviction[]],
): Harm {
  const [first] = evictions;
  const desired = desiredOf(history.at(first.sequence - 1).state, subject);
  const most = mostMissing(evictions);
  const share = desired && desired >= most ? `${most} of ${countOf(desired, 'pod')}` : countOf(most, 'pod');
  const lost = most < evictions.length ? `${evictions.length} pods in turn, at most ${share} at once` : share;
  // A lost node's pods stop serving long before they are evicted.
  const fromMs = first.cause === 'NODE_LOST' ? beganMs(cascade.episodes[0]) : first.timeMs;
  const missing = evictions.filter(({ recoveredAtMs }) => recoveredAtMs === undefined);
  if (missing.length === 0)
    return {
      subject,
      what: `Lost ${lost}`,
      fromMs,
      toMs: Math.max(...evictions.map(({ recoveredAtMs = 0 }) => recoveredAtMs)),
    };
  if (subject.kind === 'Pod') return { subject, what: 'Evicted, and nothing replaces it', fromMs };
  const waiting = missing.filter(({ replacement }) => replacement && !replacement.nodeName).length;
  const fate =
    waiting > 0
      ? `${countOf(waiting, 'replacement has', 'replacements have')} no node`
      : `${missing.length} not seen to recover`;
  return { subject, what: `Lost ${lost}; ${fate}`, fromMs };
}

/** Ends a harm at the moment when its workload came to want no pod, if that was before it had recovered. */
function untilAbandoned({ history }: Dossier, harm: Harm): Harm {
  const { subject, fromMs, toMs = Infinity } = harm;
  const end = controllerChanges(history, subject, fromMs, toMs + WATCH_SKEW_MS).find((each) => wantedAfter(each) === 0);
  return end ? { ...harm, toMs: Math.min(toMs, end.timeMs), abandoned: true } : harm;
}

/** Of a workload's findings, one is told: a symptom before its cause, harm before a risk, and then the graver. */
function weightOf(finding: Finding): number {
  const { isSymptom = false, isRisk = false } = traitsOf(finding);
  return 10 * (Number(isSymptom) - Number(isRisk)) + severityRank(finding.peakSeverity);
}

/** What an incident did to each workload that it harmed or put at risk. */
export function harmsOf(dossier: Dossier, { outages, blows, findings }: Story): Harm[] {
  const down = outages.map(
    ({ subject, fromMs, toMs, abandoned }): Harm => ({ subject, what: 'Down: no ready pod', fromMs, toMs, abandoned }),
  );
  const told = new Set(down.map(({ subject }) => keyOf(subject)));
  const lost = blows.flatMap((cascade) => {
    // A DaemonSet's pod belongs to its node, and is not missed once the node has gone.
    const victims = cascade.evictions.filter(
      ({ pod, cause }) => pod.owner?.kind !== 'DaemonSet' || cause !== 'NODE_LOST',
    );
    return [...groupBy(victims, (each) => keyOf(groupOfVictim(dossier.history, each)))]
      .filter(([key]) => !told.has(key))
      .map(([, evictions]) => lossHarm(dossier, cascade, groupOfVictim(dossier.history, evictions[0]), evictions));
  });
  for (const { subject } of lost) told.add(keyOf(subject));
  const rest: Harm[] = [];
  for (const finding of findings.toSorted((a, b) => weightOf(b) - weightOf(a))) {
    const { affected, subject: own, sinceMs: fromMs, resolvedAtMs: toMs } = finding;
    const what = traitsOf(finding).effect;
    for (const subject of affected.length === 0 && own.kind !== 'Node' ? [own] : affected) {
      if (what === undefined || told.has(keyOf(subject))) continue;
      told.add(keyOf(subject));
      rest.push({ subject, what, fromMs, toMs });
    }
  }
  return [...down, ...[...lost, ...rest].map((harm) => untilAbandoned(dossier, harm))];
}

export function impactTable(dossier: Dossier): string {
  const { history, clock, namespace, incidents } = dossier;
  const rows = incidents
    .flatMap((story) => harmsOf(dossier, story))
    .filter(({ subject }) => (namespace ?? subject.namespace) === subject.namespace)
    .map(({ subject, what, fromMs, toMs, abandoned }) => {
      const duration = formatDuration((toMs ?? history.position.timeMs) - fromMs);
      const name = `${subject.kind} ${qualifiedName(subject)}`;
      return [
        name,
        abandoned ? `${what}, until it was scaled to zero or deleted` : what,
        clock(fromMs),
        toMs === undefined ? 'not over' : clock(toMs),
        toMs === undefined ? `${duration} so far` : duration,
      ];
    });
  return table(
    ['Workload', 'Effect', 'From', 'To', 'Duration'],
    capped(rows, MOST_ROWS, (count) => [`and ${count} more`, '', '', '', '']),
  );
}
