import { type History, nodeRef, type Pod, type Ref } from '../../kube/index.js';
import { type Episode, episodeOf, rootOf } from '../cascades/index.js';
import { admittedPredecessorOf } from '../disruptions/index.js';
import type { Lead } from './rule.js';

const MOST_PODS_TRACED = 3;

/** The findings about the cascade in which this pod was lost. */
export function leadsOfLoss(history: History, { nodeName, uid }: Pod): Lead[] {
  const episode = nodeName === undefined ? undefined : episodeOf(history, { nodeName, uid });
  if (!episode) return [];
  // The way to the root can pass every node of a zone. A lost node follows only from another, so it needs no look there.
  const root = (): Episode => rootOf(history, episode);
  const cascade: Lead = ['EVICTION_CASCADE', (): Ref => nodeRef(root().nodeName)];
  const beganWithLostNode = episode.cause === 'NODE_LOST' || root().cause === 'NODE_LOST';
  return beganWithLostNode ? [['NODE_LOST', nodeRef(episode.nodeName)], cascade] : [cascade];
}

/** The same for the pods that these replace. */
export function leadsOfReplacements(history: History, pods: readonly Pod[]): Lead[] {
  return pods.slice(0, MOST_PODS_TRACED).flatMap((pod) => {
    const replaced = admittedPredecessorOf(history, pod);
    return replaced ? leadsOfLoss(history, replaced.last.model) : [];
  });
}
