import { type History, isActive, MINUTE_MS, type Pod } from '../../kube/index.js';
import {
  type DisruptionCause,
  endsWithNode,
  isPressure,
  itself,
  type Loss,
  lifeOf,
  lossesOn,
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

/**
 * By victim, the losses on its node that could share its episode. Finding a preemptor takes several reads, so a node's
 * preemptions are cut into bursts, and only the bursts that are asked about pay for it.
 */
const companiesOn = recalled(itself<string>, (history, nodeName): Map<string, readonly Loss[]> => {
  const companies = new Map<string, readonly Loss[]>();
  const others: Loss[] = [];
  let burst: Loss[] = [];
  for (const loss of lossesOn(history, nodeName).values()) {
    const isPreemption = loss.cause === 'PREEMPTION';
    if (isPreemption && loss.timeMs - (burst.at(-1)?.timeMs ?? 0) > PREEMPTING_TOGETHER_MS) burst = [];
    const company = isPreemption ? burst : others;
    company.push(loss);
    companies.set(loss.uid, company);
  }
  return companies;
});

const episodesAmong = recalled(itself<readonly Loss[]>, findEpisodes);

/** Undefined for a pod that was not evicted from that node. */
export function episodeOf(history: History, { nodeName, uid }: Pick<Loss, 'nodeName' | 'uid'>): Episode | undefined {
  const company = companiesOn(history, nodeName).get(uid);
  return company && episodesAmong(history, company).get(uid);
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
