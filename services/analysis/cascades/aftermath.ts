import { type History, type Mark, type Pod, replicaGroupOf, uniqueRefs } from '../../kube/index.js';
import {
  earliestMs,
  isPressure,
  PRESSURE_CONDITIONS,
  type RejectionMark,
  rangeOf,
  rejectionMarks,
  spellsNear,
  WATCH_SKEW_MS,
} from '../disruptions/index.js';
import { type Outage, outagesBegunIn } from '../spread/index.js';
import { type Episode, hasCleared, lastLoss } from './episodes.js';
import { victimOf } from './traces.js';

/** A kubelet refuses pods from the moment it decides to evict, some seconds before anything shows it. */
const REFUSING_LEAD_MS = 10_000;

/** The first sign of an episode: its node's, or its first eviction. */
export function beganMs({ spell, losses: [first] }: Episode): number {
  return Math.min(spell?.fromMs ?? Infinity, first.timeMs);
}

function rejectionsDuring(history: History, episode: Episode): Mark<RejectionMark>[] {
  const { cause, nodeName, spell, losses } = episode;
  const isSpell = cause !== 'PREEMPTION' && cause !== 'EVICTION_API';
  const before = (isSpell ? spellsNear(history, nodeName, cause, beganMs(episode)) : []).findLast(
    (other) => earliestMs(other) < beganMs(episode) && other !== spell,
  );
  const fromMs = Math.max(beganMs(episode) - REFUSING_LEAD_MS, (before?.until?.timeMs ?? -Infinity) + WATCH_SKEW_MS);
  const lastMs = Math.max(spell?.until?.timeMs ?? 0, lastLoss(episode).timeMs + (spell ? 0 : REFUSING_LEAD_MS));
  const toMs = hasCleared(history, episode) ? lastMs + WATCH_SKEW_MS : Infinity;
  const isOtherPressure = (message: string): boolean =>
    /Pressure/.test(message) && !(isPressure(cause) && message.includes(PRESSURE_CONDITIONS[cause]));
  return rejectionMarks(history, nodeName, losses[0].found ? undefined : rangeOf(history, fromMs, toMs)).filter(
    ({ data }) => data.atMs >= fromMs && data.atMs <= toMs && !isOtherPressure(data.message),
  );
}

/** The pods that kubelets refused while these episodes lasted, each once. */
export function rejectionsOf(history: History, episodes: readonly Episode[]): Mark<RejectionMark>[] {
  const all = episodes.flatMap((episode) => rejectionsDuring(history, episode));
  return [...new Map(all.map((mark) => [mark.data.uid, mark])).values()].sort((a, b) => a.sequence - b.sequence);
}

/** The outages that began when a victim, or a pod on a lost node, was the last of its workload to be ready. */
export function outagesCausedBy(history: History, episodes: readonly Episode[]): Outage[] {
  const losses = episodes.flatMap((episode) => episode.losses).filter(({ found }) => !found);
  if (losses.length === 0) return [];
  const victims = new Set(losses.map(({ uid }) => uid));
  const groups = uniqueRefs(
    losses.flatMap((loss) => {
      const pod: Pod = victimOf(history, loss).last.model;
      return pod.owner?.kind === 'Job' ? [] : (replicaGroupOf(history.at(loss.sequence).state, pod) ?? []);
    }),
  );
  const fromMs = episodes.reduce((least, episode) => Math.min(least, beganMs(episode)), Infinity) - REFUSING_LEAD_MS;
  const toMs = losses.reduce((most, { timeMs }) => Math.max(most, timeMs), 0);
  const lost = new Set<string | undefined>(
    episodes.flatMap(({ cause, nodeName }) => (cause === 'NODE_LOST' ? nodeName : [])),
  );
  return groups
    .flatMap((group) => outagesBegunIn(history, group, fromMs, toMs))
    .filter(({ lastPod, cause }) => victims.has(lastPod.uid) || (cause === 'NODE_LOST' && lost.has(lastPod.nodeName)))
    .sort((a, b) => a.onset.sequence - b.onset.sequence);
}
