import { countOf, formatBytes, formatDuration, qualifiedName } from '../../kube/index.js';
import { culpritOf, type Episode, type EvictionCascade, spellEnding, spellOnset } from '../cascades/index.js';
import { isPressure, lifeOf, lossWords, podRef } from '../disruptions/index.js';
import type { Dossier } from './dossier.js';
import { namesOf } from './labels.js';

/** One thing that happened, for the timeline. */
export interface Happening {
  readonly timeMs: number;
  readonly sequence?: number;
  readonly what: string;
  /** With it, `what` is a predicate, and the same one about several subjects at once is one row. */
  readonly subject?: string;
}

/** Things this close together happened at once. */
export const TOGETHER_MS: number = 2000;
const MOST_EPISODES = 8;
/** A kubelet's order of eviction matters, so a short run of them is told one by one. */
const MOST_SINGLE_EVICTIONS = 8;
/** A node's taint outlasts its return by less than this, while its kubelet already removes pods. */
const RETURN_MS = 10_000;

function nodeMoments({ history }: Dossier, { spell, nodeName }: Episode): Happening[] {
  if (!spell) return [];
  const { from, until, fromMs, cause } = spell;
  const silence = history.at(from.sequence).state.get('NodeSilence', undefined, nodeName);
  const heardMs = cause === 'NODE_LOST' ? silence?.lastHeardMs : undefined;
  const moments = [
    { timeMs: heardMs, sequence: heardMs && history.positionAt(heardMs)?.sequence, what: 'was last heard' },
    { timeMs: fromMs, sequence: from.sequence, what: spellOnset(spell) },
    { timeMs: until?.timeMs, sequence: until?.sequence, what: spellEnding(spell) },
  ];
  return moments.flatMap(({ timeMs, sequence, what }) =>
    timeMs && what ? { timeMs, sequence, what, subject: nodeName } : [],
  );
}

function evictionMoments(cascade: EvictionCascade, { losses, cause, nodeName }: Episode): Happening[] {
  const words = lossWords(cause, nodeName);
  if (!isPressure(cause) || losses.length > MOST_SINGLE_EVICTIONS) {
    const [{ timeMs, sequence }] = losses;
    const spanMs = (losses.at(-1)?.timeMs ?? timeMs) - timeMs;
    const how = cause === 'NODE_LOST' ? `evicted from ${nodeName}` : words;
    const names = namesOf(losses.map(podRef));
    const what =
      losses.length > 2 ? `${losses.length} pods were ${how}` : `${names} ${losses.length > 1 ? 'were' : 'was'} ${how}`;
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
      what: `The kubelet evicted ${qualifiedName({ kind: 'Pod', namespace, name })}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`,
    };
  });
}

function culpritMoments({ history }: Dossier, episode: Episode): Happening[] {
  const { pod, evidence = [] } = culpritOf(history, episode) ?? {};
  const [first] = evidence;
  if (!pod || !first) return [];
  const name = qualifiedName(pod);
  const { timeMs, sequence } = first;
  if (episode.cause === 'PREEMPTION')
    return [{ timeMs, sequence, what: `${name} (priority ${pod.spec.priority}) found no node with room` }];
  return evidence.length > 1
    ? [{ timeMs, sequence, what: `${name} was last measured before its memory began to grow` }]
    : [];
}

/** Pods that left a dead node's books before it came back were removed by hand, or by the node's deletion. */
function releaseMoments({ history }: Dossier, { spell, losses, cause }: Episode): Happening[] {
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
          what: `${namesOf(released.map(({ model }) => model))} ${released.length > 1 ? 'were' : 'was'} deleted by force`,
        },
      ]
    : [];
}

export function cascadeMoments(dossier: Dossier, cascade: EvictionCascade, omitsRecovery: boolean): Happening[] {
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
  if (recoveries.length > 0 && !omitsRecovery) {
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
