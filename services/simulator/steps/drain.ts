import { countOf, isFinished, type Node, type Pod } from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { evictionRefusal } from '../eviction-api.js';
import { successionOf } from '../succession.js';

/** Why `kubectl drain` will not touch a pod unless it is given the flag. */
function kubectlObjection(pod: Pod): string | undefined {
  if (isFinished(pod)) return undefined;
  if (!pod.owner) return 'has no controller: kubectl drain needs --force, and nothing would replace it';
  return pod.spec.volumeTypes?.includes('emptyDir')
    ? 'has an emptyDir volume: kubectl drain needs --delete-emptydir-data'
    : undefined;
}

/** Evicts all that the budgets allow at once, and tries the rest again whenever replacements have become ready. */
function evictAll(aftermath: Aftermath, pods: readonly Pod[], reason: string): void {
  let waiting = pods;
  for (let before = Number.POSITIVE_INFINITY; waiting.length > 0 && waiting.length < before; ) {
    before = waiting.length;
    waiting = waiting.filter((pod) => {
      if (evictionRefusal(aftermath.state, pod)) return true;
      aftermath.delete(pod, reason);
      return false;
    });
    aftermath.settle();
  }
  for (const pod of waiting) aftermath.block(pod, evictionRefusal(aftermath.state, pod)?.reason ?? '');
}

/** `kubectl drain --ignore-daemonsets`; when forced, with `--force --delete-emptydir-data` too. */
export function drain(aftermath: Aftermath, node: Node, isForced: boolean): string {
  const { state } = aftermath;
  aftermath.sandbox.setCordoned(node, true);
  const leaving = state.podsOn(node.name).filter((pod) => successionOf(state, pod) !== 'SAME_NODE');
  for (const pod of isForced ? [] : leaving) {
    const objection = kubectlObjection(pod);
    if (objection) aftermath.block(pod, objection);
  }
  if (aftermath.blocked.length > 0) {
    const objectionable = countOf(aftermath.blocked.length, 'pod');
    return `Cordoned ${node.name}, but kubectl evicts nothing because of ${objectionable} (a forced drain would go on)`;
  }
  evictAll(aftermath, leaving, `drained from ${node.name}`);
  return `Drained ${node.name}`;
}
