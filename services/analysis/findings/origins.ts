import { type History, nodeRef, type Pod } from '../../kube/index.js';
import { cascadeOfPod } from '../cascades/index.js';
import { admittedPredecessorOf } from '../disruptions/index.js';
import type { Lead } from './rule.js';

const MOST_PODS_TRACED = 3;

/** The findings about the cascade in which this pod was lost. */
export function leadsOfLoss(history: History, { nodeName, uid }: Pod): Lead[] {
  const cascade = nodeName === undefined ? undefined : cascadeOfPod(history, nodeName, uid);
  if (!cascade || nodeName === undefined) return [];
  const origin = nodeRef(cascade.episodes[0].nodeName);
  if (cascade.cause === 'NODE_LOST')
    return [
      ['NODE_LOST', nodeRef(nodeName)],
      ['EVICTION_CASCADE', origin],
    ];
  return [['EVICTION_CASCADE', origin]];
}

/** The same for the pods that these replace. */
export function leadsOfReplacements(history: History, pods: readonly Pod[]): Lead[] {
  return pods.slice(0, MOST_PODS_TRACED).flatMap((pod) => {
    const replaced = admittedPredecessorOf(history, pod);
    return replaced ? leadsOfLoss(history, replaced.last.model) : [];
  });
}
