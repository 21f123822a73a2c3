import { type History, isActive, type Pod } from '../../kube/index.js';
import {
  type DisruptionCause,
  endsWithNode,
  isPressure,
  itself,
  type Loss,
  lifeOf,
  lossesOn,
  MINUTE_MS,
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

function findEpisodes(history: History, nodeName: string): Map<string, Episode> {
  const byVictim = new Map<string, Episode>();
  const latest = new Map<string, Growing>();
  for (const loss of lossesOn(history, nodeName).values()) {
    const { cause, spell } = loss;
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

/** By the uid of each victim, in order. */
export const episodesOn: (history: History, nodeName: string) => ReadonlyMap<string, Episode> = recalled(
  itself,
  findEpisodes,
);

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
