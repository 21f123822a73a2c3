import { type History, isActive, MINUTE_MS, type Pod } from '../../kube/index.js';
import {
  compareLosses,
  type DisruptionCause,
  endsWithNode,
  isPressure,
  type Loss,
  lifeOf,
  lossesMarked,
  lossMarks,
  lossOf,
  rangeOf,
  recalled,
  type Spell,
} from '../disruptions/index.js';
import { preemptorOf } from './preemptor.js';

/** The pods that one node lost to one cause. */
export interface Episode {
  readonly cause: DisruptionCause;
  readonly nodeName: string;
  readonly losses: readonly [Loss, ...Loss[]];
  readonly spell?: Spell;
  readonly preemptor?: Pod;
}

interface Growing extends Episode {
  readonly losses: [Loss, ...Loss[]];
  spell?: Spell;
}

/** Where the node does not show the pressure: the time for which a kubelet would have kept the condition up. */
const PRESSURE_PAUSE_MS = 5 * MINUTE_MS;
export const PREEMPTING_TOGETHER_MS: number = 5 * MINUTE_MS;
const OTHER_PAUSE_MS = MINUTE_MS;
/** The condition, or the preemptor, may yet appear. */
const UNEXPLAINED_FOR_MS = 30_000;

export function lastLoss({ losses }: Episode): Loss {
  return losses.at(-1) as Loss;
}

function continues(episode: Episode, loss: Loss): boolean {
  if (episode.spell && (loss.spell || !loss.found)) return episode.spell === loss.spell;
  if (loss.spell && !isPressure(loss.cause)) return false;
  return loss.timeMs - lastLoss(episode).timeMs <= (isPressure(loss.cause) ? PRESSURE_PAUSE_MS : OTHER_PAUSE_MS);
}

function findEpisodes(history: History, losses: readonly Loss[]): Map<string, Episode> {
  const byVictim = new Map<string, Episode>();
  const latest = new Map<string, Growing>();
  for (const loss of losses) {
    const { cause, spell, nodeName } = loss;
    const preemptor = cause === 'PREEMPTION' ? preemptorOf(history, loss) : undefined;
    const key = `${cause} ${preemptor?.uid}`;
    let episode = latest.get(key);
    if (episode && (preemptor || continues(episode, loss))) {
      episode.losses.push(loss);
      episode.spell ??= spell;
    } else episode = { cause, nodeName, losses: [loss], spell, preemptor };
    latest.set(key, episode);
    byVictim.set(loss.uid, episode);
  }
  return byVictim;
}

/** The stretch of the log in which a loss's episode may have another. */
function reachOf({ cause, spell, recordedMs }: Loss): { fromMs: number; toMs: number } {
  const otherPauseMs = cause === 'PREEMPTION' ? PREEMPTING_TOGETHER_MS : OTHER_PAUSE_MS;
  const pauseMs = isPressure(cause) ? PRESSURE_PAUSE_MS : otherPauseMs;
  const spellEndMs = spell && (spell.until && !endsWithNode(spell) ? spell.until.timeMs : Infinity);
  return {
    fromMs: Math.min(recordedMs, spell?.from.timeMs ?? Infinity) - pauseMs,
    toMs: Math.max(recordedMs, spellEndMs ?? 0) + pauseMs,
  };
}

/** The losses of one node and cause that are within reach of one another. The rest of the node's past is not read. */
function companyOf(history: History, loss: Loss): Loss[] {
  for (let widthMs = PRESSURE_PAUSE_MS; ; widthMs *= 2) {
    const [fromMs, toMs] = [loss.recordedMs - widthMs, loss.recordedMs + widthMs];
    const near = lossesMarked(history, lossMarks(history, loss.nodeName, rangeOf(history, fromMs, toMs)));
    let company: Loss[] = [];
    let reach = { fromMs: Infinity, toMs: -Infinity };
    for (const other of [...new Set([loss, ...near])].sort((a, b) => a.sequence - b.sequence)) {
      if (other.cause !== loss.cause) continue;
      const own = reachOf(other);
      if (other.recordedMs > reach.toMs) {
        if (other.sequence > loss.sequence) break;
        [company, reach] = [[], own];
      }
      company.push(other);
      reach = { fromMs: Math.min(reach.fromMs, own.fromMs), toMs: Math.max(reach.toMs, own.toMs) };
    }
    if (reach.fromMs >= fromMs && Math.min(reach.toMs, history.position.timeMs) <= toMs) return company;
  }
}

const knownEpisodes = recalled(
  () => undefined,
  () => new Map<string, Episode>(),
);

/** Undefined for a pod that was not evicted from that node. */
export function episodeOf(history: History, pod: Pick<Loss, 'nodeName' | 'uid'>): Episode | undefined {
  const known = knownEpisodes(history, undefined);
  const loss = known.has(pod.uid) ? undefined : lossOf(history, pod);
  // A wider company can hold episodes that are known already. Those must stay, since cascades are told apart by identity.
  if (loss)
    for (const [uid, episode] of findEpisodes(history, companyOf(history, loss).sort(compareLosses)))
      if (!known.has(uid)) known.set(uid, episode);
  return known.get(pod.uid);
}

export function hasCleared(history: History, episode: Episode): boolean {
  const { spell, preemptor, cause, nodeName } = episode;
  const { state, position } = history;
  if (spell && endsWithNode(spell)) return state.node(nodeName) !== undefined || !state.podsOn(nodeName).some(isActive);
  if (spell) return spell.until !== undefined;
  if (preemptor) {
    const life = lifeOf(history, preemptor);
    return (life?.bound ?? life?.departure) !== undefined;
  }
  const mayGoOn = isPressure(cause) || cause === 'PREEMPTION';
  return !mayGoOn || position.timeMs - lastLoss(episode).timeMs >= UNEXPLAINED_FOR_MS;
}
