import { HOUR_MS, isoOf, listOf, MINUTE_MS } from '../../kube/index.js';
import { type Alert, linkTo, type Notice, subjectName } from '../alert.js';
import type { Channel, Payload } from './channel.js';

type Texts = Readonly<Record<string, string | undefined>>;

interface PostableAlert {
  readonly labels: Texts;
  readonly annotations: Texts;
  readonly startsAt: string;
  readonly endsAt: string;
  readonly generatorURL: string;
}

const MOST_PER_POST = 500;
const MOST_NAMED = 10;
const WATCHDOG_LASTS_MS = 3 * MINUTE_MS;
/** Far longer than the watchdog, so that a twin's death is known long before its alerts lapse as if mended. */
const FIRING_LASTS_MS = 6 * HOUR_MS;

function alertName(kind: string): string {
  return `Twin${kind.toLowerCase().replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase())}`;
}

/** Labels are an alert's identity in Alertmanager, so nothing that changes is among them but the severity. */
function labelsOf({ id, cluster, kind, severity, subject }: Alert): Texts {
  return {
    alertname: alertName(kind),
    source: 'cluster-twin',
    cluster,
    kind,
    severity: severity.toLowerCase(),
    namespace: subject.kind === 'Namespace' ? subject.name : subject.namespace,
    node: subject.kind === 'Node' ? subject.name : undefined,
    subject_kind: subject.kind,
    subject: subject.name,
    finding_id: id,
  };
}

function annotationsOf({ summary, remedy, caveats, causedBy, affected }: Alert): Texts {
  return {
    summary,
    description: [summary, remedy, ...caveats].filter(Boolean).join('\n\n'),
    remedy,
    caused_by: causedBy?.summary,
    affected: listOf(affected.map(subjectName), MOST_NAMED) || undefined,
  };
}

export function alertmanagerChannel(consoleUrl: string, ownLabels: Texts = {}): Channel {
  const postable = (alert: Alert, endsAtMs: number, nowMs: number): PostableAlert => ({
    labels: { ...ownLabels, ...labelsOf(alert) },
    annotations: annotationsOf(alert),
    startsAt: isoOf(Math.min(alert.openedAtMs, endsAtMs, nowMs)),
    endsAt: isoOf(endsAtMs),
    generatorURL: linkTo(alert, consoleUrl),
  });
  const firing = (alert: Alert, nowMs: number): PostableAlert =>
    postable(alert, alert.lapsesAtMs ?? nowMs + FIRING_LASTS_MS, nowMs);

  const postablesOf = ({ status, alert, previousSeverity, timeMs }: Notice, nowMs: number): PostableAlert[] => {
    const endedMs = Math.min(timeMs, nowMs);
    if (status !== 'firing') return [postable(alert, endedMs, nowMs)];
    const superseded = previousSeverity ? [postable({ ...alert, severity: previousSeverity }, endedMs, nowMs)] : [];
    return [...superseded, firing(alert, nowMs)];
  };

  const watchdog = (cluster: string | undefined, nowMs: number): PostableAlert => ({
    labels: { ...ownLabels, alertname: 'TwinWatchdog', source: 'cluster-twin', cluster, severity: 'none' },
    annotations: { summary: 'Fires for as long as the twin runs. Route it to a dead man’s switch, not to a person.' },
    startsAt: isoOf(nowMs),
    endsAt: isoOf(nowMs + WATCHDOG_LASTS_MS),
    generatorURL: consoleUrl,
  });

  return {
    mostNotices: MOST_PER_POST,
    intervalMs: 1000,
    goesByOwnClock: true,
    encode({ notices }, nowMs): Payload {
      // Alertmanager stamps a whole post with one time, so it cannot order two versions of an alert within it.
      const latest = new Map<string, PostableAlert>();
      for (const each of notices.flatMap((notice) => postablesOf(notice, nowMs)))
        latest.set(JSON.stringify(each.labels), each);
      return { body: JSON.stringify([...latest.values()]) };
    },
    heartbeat(alerts, clusters, nowMs): Payload[] {
      const sound = clusters.flatMap(({ name, isSound }) => (isSound ? name : []));
      const all = [
        ...(clusters.length > 0 ? sound : [undefined]).map((cluster) => watchdog(cluster, nowMs)),
        ...alerts.map((alert) => firing(alert, nowMs)),
      ];
      return Array.from({ length: Math.ceil(all.length / MOST_PER_POST) }, (_, index) => ({
        body: JSON.stringify(all.slice(index * MOST_PER_POST, (index + 1) * MOST_PER_POST)),
      }));
    },
  };
}
