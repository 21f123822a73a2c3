import { groupBy, type History, HOUR_MS, keyOf, MINUTE_MS, partitionPoint, replicaGroupOf } from '../../kube/index.js';
import {
  admittedPredecessorOf,
  compareLosses,
  earliestMs,
  hourOf,
  isPressure,
  itself,
  type Loss,
  lossMarks,
  lossOf,
  recalled,
} from '../disruptions/index.js';
import { culpritOf } from './culprit.js';
import { type Episode, episodeOf, lastLoss, PREEMPTING_TOGETHER_MS } from './episodes.js';
import { canFollow, compareEpisodes, pressureFollowersIn, unpressedFollowersIn } from './followers.js';
import { arrivalMs } from './growth.js';

/** No link spans more, so the rest of a cascade is always near in the log. */
const LONGEST_LINK_MS = HOUR_MS;
/** Pressure that comes later than this after a pod was moved is that pod's doing, not the move's. */
const SETTLING_MS = 10 * MINUTE_MS;
const LOST_TOGETHER_MS = MINUTE_MS;

function firstVictim({ losses }: Episode): string {
  return losses[0].uid;
}

function leadsTo(earlier: Loss, later: Loss): boolean {
  return compareLosses(earlier, later) < 0 && Math.abs(later.recordedMs - earlier.recordedMs) <= LONGEST_LINK_MS;
}

/** The eviction whose replacement set this episode off. */
export const triggerOf: (history: History, episode: Episode) => Loss | undefined = recalled(
  firstVictim,
  (history, episode) => {
    const culprit = culpritOf(history, episode)?.pod;
    const replaced = culprit && admittedPredecessorOf(history, culprit)?.last.model;
    const loss = replaced && lossOf(history, replaced);
    const [first] = episode.losses;
    if (!culprit || !loss || !leadsTo(loss, first)) return undefined;
    if (episode.cause === 'PREEMPTION') return loss;
    // Pressure that returns to the same node after it had cleared is a new episode.
    if (loss.nodeName === episode.nodeName) return undefined;
    return loss.cause === episode.cause || first.timeMs - arrivalMs(history, culprit) <= SETTLING_MS ? loss : undefined;
  },
);

function lostAtMs({ spell, losses }: Episode): number {
  return spell && earliestMs(spell) > -Infinity ? earliestMs(spell) : losses[0].timeMs;
}

const preemptingGroup = recalled(firstVictim, (history, { preemptor }: Episode): string | undefined => {
  const group = preemptor && replicaGroupOf(history.state, preemptor);
  return group && keyOf(group);
});

/** Nodes that were lost together, and pods of one workload that preempt one after another, have one root cause. */
function sharesRoot(history: History, earlier: Episode, later: Episode): boolean {
  if (earlier.cause !== later.cause || !leadsTo(earlier.losses[0], later.losses[0])) return false;
  if (later.cause === 'NODE_LOST') return Math.abs(lostAtMs(later) - lostAtMs(earlier)) <= LOST_TOGETHER_MS;
  if (later.losses[0].timeMs - lastLoss(earlier).timeMs > PREEMPTING_TOGETHER_MS) return false;
  const group = preemptingGroup(history, later);
  return group !== undefined && group === preemptingGroup(history, earlier) && !triggerOf(history, earlier);
}

/** Episodes that share a root are of one kin. */
function kinOf(history: History, episode: Episode): string | undefined {
  return episode.cause === 'NODE_LOST' ? episode.cause : preemptingGroup(history, episode);
}

const kinIn = recalled(itself<number>, (history, hour) =>
  groupBy(unpressedFollowersIn(history, hour), (episode) => kinOf(history, episode)),
);

/** The latest episode of an hour that shares its root with this one. */
function siblingIn(history: History, hour: number, episode: Episode): Episode | undefined {
  const kin = kinOf(history, episode);
  const others = (kin !== undefined && kinIn(history, hour).get(kin)) || [];
  for (let index = partitionPoint(others, (other) => compareEpisodes(other, episode) < 0) - 1; index >= 0; index--)
    if (sharesRoot(history, others[index] as Episode, episode)) return others[index];
  return undefined;
}

function parentOf(history: History, episode: Episode): Episode | undefined {
  if (!canFollow(episode)) return undefined;
  const trigger = triggerOf(history, episode);
  if (trigger) return episodeOf(history, trigger);
  if (isPressure(episode.cause)) return undefined;
  const hour = hourOf(episode.losses[0].recordedMs);
  return siblingIn(history, hour, episode) ?? siblingIn(history, hour - 1, episode);
}

/** The node of the loss just before this pod's, if the two have one root cause: a cheap way to a growing cascade. */
export function siblingNodeOf(history: History, pod: Pick<Loss, 'nodeName' | 'uid'>): string | undefined {
  const episode = episodeOf(history, pod);
  if (!episode || !canFollow(episode) || triggerOf(history, episode)) return undefined;
  const [mark] = lossMarks(history, undefined, { upTo: episode.losses[0].sequence - 1, limit: 1, newestFirst: true });
  const other = mark && episodeOf(history, { nodeName: mark.key, uid: mark.data.uid });
  return other && canFollow(other) && sharesRoot(history, other, episode) ? other.nodeName : undefined;
}

const knownRoots = recalled(
  () => undefined,
  () => new Map<Episode, Episode>(),
);

/** The episode with which the cascade began. Parents are always earlier, so the climb ends. */
export function rootOf(history: History, episode: Episode): Episode {
  const roots = knownRoots(history, undefined);
  const path: Episode[] = [];
  let root = episode;
  for (let next: Episode | undefined = episode; next; next = roots.has(next) ? undefined : parentOf(history, next)) {
    path.push(next);
    root = roots.get(next) ?? next;
  }
  for (const each of path) roots.set(each, root);
  return root;
}

/** A root and all that follows from it, in order. */
export function episodesFrom(history: History, root: Episode): [Episode, ...Episode[]] {
  const found = new Set([root]);
  const firstHour = hourOf(root.losses[0].recordedMs);
  const hoursRead = new Set<number>();
  for (const episode of found) {
    const fromHour = Math.max(hourOf(episode.losses[0].recordedMs - LONGEST_LINK_MS), firstHour);
    const toHour = hourOf(Math.min(lastLoss(episode).recordedMs + LONGEST_LINK_MS, history.position.timeMs));
    for (let hour = fromHour; hour <= toHour; hour++) {
      const unpressed = hoursRead.has(hour) ? [] : unpressedFollowersIn(history, hour);
      hoursRead.add(hour);
      for (const other of [...unpressed, ...pressureFollowersIn(history, hour, episode)])
        if (compareEpisodes(root, other) < 0 && rootOf(history, other) === root) found.add(other);
    }
  }
  found.delete(root);
  return [root, ...[...found].sort(compareEpisodes)];
}
