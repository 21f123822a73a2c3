// Upstream: k8s.io/kubectl/pkg/drain.
import { countOf, isFinished, type Node, type Pod, qualifiedName, sameRef } from '../../kube/index.js';
import { type Aftermath, whatHolds } from '../aftermath.js';
import { evictionRefusal } from '../eviction-api.js';
import { handOver, handoverOf } from '../handover.js';
import { answers } from '../pod-life.js';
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
  const { state, outcome } = aftermath;
  // An operator or a failing Job may have changed or removed a pod meanwhile.
  const present = (waiting: readonly Pod[]): Pod[] =>
    waiting.flatMap(({ namespace, name, uid }) => {
      const pod = state.pod(namespace, name);
      return pod?.uid === uid ? pod : [];
    });
  let waiting = present(pods);
  for (let before = Number.POSITIVE_INFINITY; waiting.length > 0 && waiting.length < before; ) {
    before = waiting.length;
    const refused = waiting.filter((pod) => {
      if (evictionRefusal(state, pod)) return true;
      aftermath.delete(pod, reason);
      return false;
    });
    aftermath.settle();
    waiting = present(refused);
  }
  for (const pod of waiting) outcome.block(pod, evictionRefusal(state, pod)?.reason ?? '');
}

function handOverRoles({ sandbox, state, forecast }: Aftermath, pods: readonly Pod[]): void {
  for (const pod of pods) {
    const handover = handoverOf(state, pod);
    if (!handover) continue;
    handOver(sandbox, handover);
    forecast.caveats.addAbout(qualifiedName(pod), 'its operator is taken to move its role once the node is cordoned');
  }
}

/** `kubectl drain --ignore-daemonsets`; when forced, with `--force --delete-emptydir-data` too. */
export function drain(aftermath: Aftermath, node: Node, isForced: boolean): string {
  const { state, outcome } = aftermath;
  aftermath.sandbox.setCordoned(node, true);
  const leaving = state.podsOn(node.name).filter((pod) => successionOf(state, pod) !== 'SAME_NODE');
  for (const pod of isForced ? [] : leaving) {
    const objection = kubectlObjection(pod);
    if (objection) outcome.block(pod, objection);
  }
  if (outcome.blocked.length > 0) {
    const objectionable = countOf(outcome.blocked.length, 'pod');
    return `Cordoned ${node.name}, but kubectl evicts nothing because of ${objectionable} (a forced drain would go on)`;
  }
  handOverRoles(aftermath, leaving);
  evictAll(aftermath, leaving, `drained from ${node.name}`);
  const staying = state.podsOn(node.name).filter(({ uid }) => leaving.some((pod) => pod.uid === uid));
  if (staying.length === 0) return `Drained ${node.name}`;
  for (const pod of staying.filter((each) => !outcome.blocked.some(({ subject }) => sameRef(subject, each))))
    outcome.block(pod, `stays Terminating because ${whatHolds(state, pod)}`);
  const dead = answers(state, node.name) ? '' : ', which does not answer,';
  return `The drain of ${node.name}${dead} never ends`;
}
