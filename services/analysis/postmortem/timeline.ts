import { countOf, formatBytes, formatDuration, qualifiedName } from '../../kube/index.js';
import { culpritOf, type Episode, type EvictionCascade, spellEnding, spellOnset } from '../cascades/index.js';
import { groupBy, isPressure, lifeOf, lossWords, podRef } from '../disruptions/index.js';
import type { Finding, FindingKind } from '../findings/index.js';
import type { Outage } from '../spread/index.js';
import type { Dossier } from './dossier.js';
import { editsBetween } from './edits.js';
import { findingTitle, namesOf } from './labels.js';
import { table } from './markdown.js';
import type { Story } from './stories.js';

interface Moment {
  readonly timeMs: number;
  readonly sequence?: number;
  readonly what: string;
}

const MOST_ROWS = 40;
const MOST_EPISODES = 8;
/** A kubelet's order of eviction matters, so a short run of them is told one by one. */
const MOST_SINGLE_EVICTIONS = 8;
const MOST_EVIDENCE = 4;
/** Outages that begin or end this close together are one row. */
const TOGETHER_MS = 2000;
/** A node's taint outlasts its return by less than this, while its kubelet already removes pods. */
const RETURN_MS = 10_000;
/** Cascades and outages tell of these in their own words. */
const TOLD_ELSEWHERE: readonly FindingKind[] = ['OUTAGE', 'EVICTION_CASCADE', 'ADMISSION_LOOP', 'STALE_RUNNING'];

function nodeMoments({ history }: Dossier, { spell, nodeName }: Episode): Moment[] {
  if (!spell) return [];
  const { from, until, fromMs } = spell;
  const silence =
    spell.cause === 'NODE_LOST' ? history.at(from.sequence).state.get('NodeSilence', undefined, nodeName) : undefined;
  const ending = spellEnding(spell);
  return [
    ...(silence
      ? [{ timeMs: silence.lastHeardMs, sequence: silence.sequence, what: `${nodeName} sent its last heartbeat` }]
      : []),
    ...(fromMs === undefined
      ? []
      : [{ timeMs: fromMs, sequence: from.sequence, what: `${nodeName} ${spellOnset(spell)}` }]),
    ...(until && ending ? [{ timeMs: until.timeMs, sequence: until.sequence, what: `${nodeName} ${ending}` }] : []),
  ];
}

function evictionMoments(cascade: EvictionCascade, { losses, cause, nodeName }: Episode): Moment[] {
  const words = lossWords(cause, nodeName);
  if (!isPressure(cause) || losses.length > MOST_SINGLE_EVICTIONS) {
    const [{ timeMs, sequence }] = losses;
    const spanMs = (losses.at(-1)?.timeMs ?? timeMs) - timeMs;
    const how = cause === 'NODE_LOST' ? `evicted from ${nodeName}` : words;
    const names = namesOf(losses.map(podRef));
    const what =
      losses.length > 3 ? `${losses.length} pods were ${how}` : `${names} ${losses.length > 1 ? 'were' : 'was'} ${how}`;
    return [{ timeMs, sequence, what: `${what}${spanMs >= TOGETHER_MS ? `, over ${formatDuration(spanMs)}` : ''}` }];
  }
  return losses.map(({ timeMs, sequence, uid, namespace, name }) => {
    const { memoryBytes, needless } = cascade.evictions.find((each) => each.sequence === sequence) ?? {};
    const notes = [
      memoryBytes && formatBytes(memoryBytes),
      needless && 'needless',
      uid === cascade.culprit?.uid && 'the culprit',
    ].filter(Boolean);
    return {
      timeMs,
      sequence,
      what: `The kubelet evicted ${namespace}/${name}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`,
    };
  });
}

function culpritMoments({ history }: Dossier, episode: Episode): Moment[] {
  const { pod, evidence = [] } = culpritOf(history, episode) ?? {};
  const [first] = evidence;
  if (!pod || !first) return [];
  const name = qualifiedName(pod);
  const { timeMs, sequence } = first;
  if (episode.cause === 'PREEMPTION')
    return [{ timeMs, sequence, what: `${name} (priority ${pod.spec.priority}) fitted on no node` }];
  return evidence.length > 1 ? [{ timeMs, sequence, what: `${name} began to grow` }] : [];
}

/** Pods that left a dead node's books before it came back were removed by hand, or by the node's deletion. */
function releaseMoments({ history }: Dossier, { spell, losses, cause }: Episode): Moment[] {
  if (cause !== 'NODE_LOST' || !spell) return [];
  const released = losses.flatMap((loss) => {
    const last = lifeOf(history, loss)?.last;
    const isForced =
      last?.type === 'DELETED' &&
      !last.listed &&
      last.model.phase === 'Running' &&
      last.timeMs < (spell.until?.timeMs ?? Infinity) - RETURN_MS;
    return isForced ? last : [];
  });
  const [first] = released;
  return first
    ? [
        {
          timeMs: first.timeMs,
          sequence: first.sequence,
          what: `${namesOf(released.map(({ model }) => model))} deleted by force`,
        },
      ]
    : [];
}

function cascadeMoments(dossier: Dossier, cascade: EvictionCascade, hasOutages: boolean): Moment[] {
  const { rejections, evictions, episodes } = cascade;
  const moments = episodes
    .slice(0, MOST_EPISODES)
    .flatMap((episode) => [
      ...culpritMoments(dossier, episode),
      ...nodeMoments(dossier, episode),
      ...evictionMoments(cascade, episode),
      ...releaseMoments(dossier, episode),
    ]);
  const [first] = rejections;
  if (first) {
    const spanMs = (rejections.at(-1)?.data.atMs ?? 0) - first.data.atMs;
    const more = rejections.length > 1 ? `, the first of ${rejections.length} in ${formatDuration(spanMs)}` : '';
    moments.push({ timeMs: first.data.atMs, sequence: first.sequence, what: `The kubelet rejected a new pod${more}` });
  }
  const recoveries = evictions.flatMap(({ recoveredAtMs }) => recoveredAtMs ?? []);
  if (recoveries.length > 0 && !hasOutages) {
    const timeMs = recoveries.reduce((latest, each) => Math.max(latest, each));
    const share =
      recoveries.length === evictions.length
        ? 'Every evicted pod'
        : `${recoveries.length} of ${countOf(evictions.length, 'evicted pod')}`;
    moments.push({
      timeMs,
      sequence: dossier.history.positionAt(timeMs)?.sequence,
      what: `${share} had a ready replacement`,
    });
  }
  return moments;
}

function outageMoments(outages: readonly Outage[]): Moment[] {
  const told = (timed: readonly (Omit<Moment, 'what'> & { outage: Outage })[], words: string): Moment[] => {
    let runMs = -Infinity;
    const runs = groupBy(
      timed.toSorted((a, b) => a.timeMs - b.timeMs),
      ({ timeMs }) => {
        if (timeMs - runMs > TOGETHER_MS) runMs = timeMs;
        return runMs;
      },
    );
    return [...runs.values()].map((run) => ({
      ...run[0],
      what: `${namesOf(run.map(({ outage }) => outage.subject))} ${words}`,
    }));
  };
  const recovered = outages.flatMap((outage) => (outage.evidence[1] ? { ...outage.evidence[1], outage } : []));
  return [
    ...told(
      outages.map((outage) => ({ ...outage.onset, outage })),
      'went down',
    ),
    ...told(recovered, 'had a ready pod again'),
  ];
}

function findingMoments({ history }: Dossier, finding: Finding, isOrigin: boolean): Moment[] {
  const { sinceMs, resolvedAtMs, evidence } = finding;
  const title = findingTitle(finding);
  const cited = isOrigin ? evidence.filter(({ timeMs }) => timeMs > history.start.timeMs).slice(0, MOST_EVIDENCE) : [];
  const at = (timeMs: number, what: string): Moment => ({
    timeMs,
    what,
    sequence: timeMs < history.start.timeMs ? undefined : history.positionAt(timeMs)?.sequence,
  });
  return [
    ...cited.map(({ timeMs, sequence, subject, summary }) => ({
      timeMs,
      sequence,
      what: summary.includes(subject.name) ? summary : `${qualifiedName(subject)}: ${summary}`,
    })),
    at(sinceMs, title),
    ...(resolvedAtMs === undefined
      ? []
      : [at(resolvedAtMs, `Over: ${title.replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase())}`)]),
  ];
}

function storyMoments(dossier: Dossier, { cascades, outages, findings, origins }: Story): Moment[] {
  const nodeNames = new Set(cascades.flatMap((cascade) => cascade.nodeNames));
  const isTold = ({ kind, subject }: Finding): boolean =>
    TOLD_ELSEWHERE.includes(kind) || (kind === 'NODE_LOST' && nodeNames.has(subject.name));
  return [
    ...cascades.flatMap((cascade) => cascadeMoments(dossier, cascade, outages.length > 0)),
    ...outageMoments(outages),
    ...findings
      .filter((each) => origins.includes(each) || !isTold(each))
      .flatMap((each) => findingMoments(dossier, each, origins.includes(each))),
  ];
}

export function timelineTable(dossier: Dossier): string {
  const { incidents, clock } = dossier;
  const own = incidents.flatMap((story) => storyMoments(dossier, story));
  const sequences = new Set(own.map(({ sequence }) => sequence));
  const lastMs = own.reduce((latest, { timeMs }) => Math.max(latest, timeMs), 0);
  const responses = editsBetween(dossier, (incidents[0]?.beganMs ?? lastMs) + 1, lastMs).filter(
    ({ sequence }) => !sequences.has(sequence),
  );
  const moments = [
    ...own,
    ...responses.map((edit) => ({ ...edit, what: `${edit.what}${edit.actor ? ` (${edit.actor})` : ''}` })),
  ];
  moments.sort((a, b) => a.timeMs - b.timeMs || (a.sequence ?? 0) - (b.sequence ?? 0));
  const rows = [...groupBy(moments, ({ timeMs, sequence }) => `${timeMs} ${sequence}`).values()].map((same) => {
    const [{ timeMs, sequence }] = same;
    return [
      clock(timeMs),
      [...new Set(same.map(({ what }) => what))].slice(0, MOST_EVIDENCE).join('; '),
      String(sequence ?? ''),
    ];
  });
  const skipped = rows.length - MOST_ROWS;
  if (skipped > 1) rows.splice(MOST_ROWS - MOST_ROWS / 4, skipped, ['…', `${skipped} more`, '']);
  return table(['Time', 'What happened', 'Record'], rows);
}
