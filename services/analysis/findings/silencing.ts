import { type ClusterState, type Metadata, ownerChain, type Ref } from '../../kube/index.js';
import type { FindingKind } from './finding.js';

/** Its value lists kinds, separated by commas, or is `*`. */
export const SILENCE_ANNOTATION = 'cluster-twin/ignore';

export function silencingOf(model: object | undefined): string | undefined {
  return (model as Partial<Metadata> | undefined)?.annotations?.[SILENCE_ANNOTATION];
}

function silences(model: object | undefined, kind: FindingKind): boolean {
  const words = silencingOf(model)
    ?.toUpperCase()
    .replaceAll('-', '_')
    .split(/[\s,]+/);
  return words?.some((word) => word === kind || word === '*') ?? false;
}

/** A pod's findings are also silenced on its controllers, since pods come and go. */
export function isSilenced(state: ClusterState, kind: FindingKind, subject: Ref): boolean {
  const model = state.get(subject.kind, subject.namespace, subject.name);
  if (silences(model, kind)) return true;
  return model?.kind === 'Pod' && ownerChain(state, model).some((owner) => silences(state.controller(owner), kind));
}
