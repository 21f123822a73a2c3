import { type Change, type History, isFinished, isTerminating, type Pod } from '../../kube/index.js';
import { admittedPredecessorOf, lifeOf } from './lineage.js';
import { lossOf } from './losses.js';
import { controllerIntent, goesWithNamespace, hasRivalRevision } from './own-accord.js';
import { type Intent, intentOf } from './resizing.js';
import { type DisruptionCause, isDeparture, isPressure, isRejected, type SpreadCause, signalOf } from './signals.js';
import { spellAt } from './spells.js';
import { turnoverAround } from './turnover.js';

export interface PodFate {
  readonly cause: SpreadCause;
  /** What happened to the pod, without its name: "evicted by the drain of node-1". */
  readonly summary: string;
}

const LOSS_WORDS: Readonly<Record<DisruptionCause, string>> = {
  MEMORY_PRESSURE: 'evicted for memory pressure on',
  DISK_PRESSURE: 'evicted for disk pressure on',
  PID_PRESSURE: 'evicted for PID pressure on',
  NODE_LOST: 'lost with',
  TAINT: 'evicted by a NoExecute taint on',
  PREEMPTION: 'preempted on',
  DRAIN: 'evicted by the drain of',
  SCALE_DOWN: 'evicted by the scale-down of',
  EVICTION_API: 'evicted through the Eviction API from',
};

const INTENT_WORDS: Readonly<Record<Intent, string>> = {
  SCALED: 'removed by a scale-down',
  ROLLOUT: 'removed by a rollout',
  DELETED: 'removed with its controller',
};

export function lossWords(cause: DisruptionCause, nodeName: string): string {
  return `${LOSS_WORDS[cause]} ${nodeName}`;
}

/** Nothing for a pod that never had a node. */
function place(preposition: string, { nodeName }: Pod): string {
  return nodeName === undefined ? '' : ` ${preposition} ${nodeName}`;
}

function ownEnd(pod: Pod): PodFate | undefined {
  if (isRejected(pod)) {
    const cause = /Pressure/.test(pod.message ?? '') ? 'NODE_PRESSURE' : 'UNKNOWN';
    return { cause, summary: `rejected by the kubelet${place('of', pod)}` };
  }
  if (signalOf(pod) === 'OWN_LIMIT')
    return { cause: 'DELETED', summary: `evicted${place('from', pod)} for exceeding its own storage limit` };
  if (!isFinished(pod) || isTerminating(pod)) return undefined;
  return { cause: 'DELETED', summary: `${pod.phase === 'Failed' ? 'failed' : 'finished'}${place('on', pod)}` };
}

/** Why a pod stopped being ready or active with this change. */
export function departureOf(history: History, change: Change<Pod>): PodFate {
  const { model, timeMs } = change;
  const { nodeName } = model;
  const loss = lossOf(history, model);
  // A kubelet can take a pod out of service a moment before it reports the eviction.
  const isLeaving = isDeparture(change) || !change.before;
  if (loss && (isLeaving || (loss.cause !== 'NODE_LOST' && model.disruption !== undefined)))
    return {
      cause: isPressure(loss.cause) ? 'NODE_PRESSURE' : loss.cause,
      summary: lossWords(loss.cause, loss.nodeName),
    };
  if (!isLeaving) {
    const isLost = nodeName !== undefined && spellAt(history, nodeName, 'NODE_LOST', timeMs) !== undefined;
    return isLost
      ? { cause: 'NODE_LOST', summary: `cut off by the loss of ${nodeName}` }
      : { cause: 'READINESS', summary: `no longer ready${place('on', model)}${troubleOf(model)}` };
  }
  const end = ownEnd(model);
  if (end) return end;
  if (change.listed) return { cause: 'UNKNOWN', summary: `found gone${place('from', model)}` };
  if (goesWithNamespace(history, change))
    return { cause: 'DELETED', summary: `removed with its namespace${place('from', model)}` };
  const intent = controllerIntent(history, change);
  return { cause: intent ?? 'DELETED', summary: `${intent ? INTENT_WORDS[intent] : 'deleted'}${place('from', model)}` };
}

function troubleOf({ containers }: Pod): string {
  const broken = containers.find(({ ready, init }) => !ready && !init);
  const reason = broken?.terminated?.reason ?? broken?.waitingReason;
  return reason ? ` (${reason})` : '';
}

/** Why a pod was created. A replacement carries the cause of the loss that it makes good. */
export function arrivalOf(history: History, pod: Pod): PodFate {
  const replaced = admittedPredecessorOf(history, pod)?.departure;
  if (replaced) {
    const { cause, summary } = departureOf(history, replaced);
    return { cause, summary: `in place of ${replaced.model.name}, ${summary}` };
  }
  const creation = lifeOf(history, pod)?.first;
  if (!creation || creation.listed) return { cause: 'UNKNOWN', summary: 'created while the twin was not watching' };
  if (!pod.owner) return { cause: 'SCALED', summary: 'created on its own' };
  const resize = turnoverAround(history, creation)?.extra.get(pod.uid);
  if (pod.owner.kind === 'DaemonSet' && resize?.before?.desired && resize.before.generation === resize.model.generation)
    return { cause: 'NODES_CHANGED', summary: 'created for that node' };
  const isRollout = resize ? intentOf(history, resize) === 'ROLLOUT' : hasRivalRevision(history, creation);
  return isRollout
    ? { cause: 'ROLLOUT', summary: 'created by a rollout' }
    : { cause: 'SCALED', summary: 'added by scaling' };
}
