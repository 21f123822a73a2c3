import { type History, ownerChain, type Pod, type Ref, sameRef } from '../../kube/index.js';
import type { EvictionCascade } from './eviction-cascade.js';
import { evictionCascades } from './find.js';

export interface CascadePart {
  readonly cascade: EvictionCascade;
  /** The subject, or a pod of it, set the cascade off. */
  readonly culprit: boolean;
}

/** The cascades that touched a node, the latest pod of a name, or the pods of an owner. Oldest first. */
export function cascadePartsOf(history: History, subject: Ref, since?: number): CascadePart[] {
  if (subject.kind === 'Node')
    return evictionCascades(history, { since, node: subject.name }).map((cascade) => ({ cascade, culprit: false }));
  if (subject.namespace === undefined) return [];
  const named = subject.kind === 'Pod' ? history.lastSeen({ ...subject, kind: 'Pod' })?.model : undefined;
  const isMeant = (pod: Pod): boolean =>
    named
      ? pod.uid === named.uid
      : pod.namespace === subject.namespace && ownerChain(history.state, pod).some((owner) => sameRef(owner, subject));
  return evictionCascades(history, { since, node: named?.nodeName })
    .map((cascade) => ({ cascade, culprit: cascade.culprit !== undefined && isMeant(cascade.culprit) }))
    .filter(({ cascade, culprit }) => culprit || cascade.evictions.some(({ pod }) => isMeant(pod)));
}
