import {
  formatDuration,
  isFinished,
  isPartial,
  isTerminating,
  nodeRef,
  type Pod,
  shellWord,
} from '../../../kube/index.js';
import { isRejected } from '../../disruptions/index.js';
import { podCauseOf } from '../../findings/stuck-pods.js';
import { stuckReasonAndRemedy } from '../../findings/stuck-words.js';
import { containerFaultOf, loopingFaultOf } from '../../health/container-faults.js';
import { nodeDoubt } from '../../health/node-doubt.js';
import { podStatus } from '../../health/pod-status.js';
import { kubectl, quoted } from '../../words.js';
import { type Assessment, isBroken, type Trouble } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { isJoining } from '../joining.js';
import { cleanExitTrouble, containerTrouble } from './container.js';
import { schedulingTrouble } from './scheduling.js';
import { unreadyTrouble, unstartedTrouble } from './start.js';

/** After the grace period, the kubelet still has to kill the containers and say so. */
const REMOVAL_LAG_MS = 30_000;
const WATCH_LAG_MS = 5000;

function nodeFailure({ nodeName }: Pod, inquiry: Inquiry): Assessment | undefined {
  const node = nodeName === undefined ? undefined : inquiry.assess(nodeRef(nodeName));
  return node && isBroken(node) ? node : undefined;
}

function leavingTrouble(pod: Pod, dueMs: number, inquiry: Inquiry): Trouble {
  if (inquiry.verdictOnWaiting(dueMs, REMOVAL_LAG_MS) === 'CHANGING')
    return { verdict: 'CHANGING', state: 'terminating' };
  const node = nodeRef(pod.nodeName ?? '');
  const isWithNode = inquiry.state.node(node.name)?.ready === false;
  const [why, remedy] = stuckReasonAndRemedy(pod, isWithNode ? 'NODE_UNREACHABLE' : podCauseOf(inquiry.state, pod));
  const cause = isWithNode ? nodeFailure(pod, inquiry) : undefined;
  return {
    verdict: 'FAILING',
    state: 'stuck terminating',
    detail: `${formatDuration(inquiry.nowMs - dueMs)} overdue${cause ? '' : `: ${why}`}`,
    sinceMs: dueMs,
    cause,
    remedy,
    leads: [
      ['NOT_REPLACED', pod],
      ['STUCK_TERMINATING', pod],
      ['STUCK_TERMINATING', node],
    ],
  };
}

/** The kubelet names only the containers that used more than they request. */
function evictionRemedy({ nodeName }: Pod, message = ''): string {
  return message.includes(' was using ')
    ? 'It used more than it requests: raise the request to what it needs, or find what grows. `twin cascades` tells which pod filled the node.'
    : `Find why node ${nodeName} had no room for it: \`twin why ${shellWord(`node/${nodeName}`)}\`.`;
}

function endedTrouble(pod: Pod, inquiry: Inquiry): Trouble {
  const message = pod.disruption?.message ?? pod.message;
  if (isRejected(pod) || pod.disruption || pod.reason === 'Evicted') {
    const isOwnLimit = /exceeds the (total )?limit|exceeded its local/.test(message ?? '');
    return {
      verdict: 'FAILING',
      state: isRejected(pod) ? 'being rejected by the kubelet' : 'evicted',
      detail: message && quoted(message),
      topic: isOwnLimit ? 'LIMITS' : 'NODE',
      cause: isOwnLimit ? undefined : nodeFailure(pod, inquiry),
      remedy: isOwnLimit ? 'Raise its storage limit, or find what it writes.' : evictionRemedy(pod, message),
      leads: [['EVICTION_CASCADE', nodeRef(pod.nodeName ?? '')]],
    };
  }
  if (pod.phase === 'Succeeded') return { verdict: 'HEALTHY', state: 'complete' };
  const fault = containerFaultOf(pod);
  if (fault) return containerTrouble(pod, fault, inquiry);
  const detail = message ? quoted(message) : podStatus(pod);
  return { verdict: 'FAILING', state: 'dead', detail, topic: 'CRASH', remedy: `Read ${kubectl('describe pod', pod)}.` };
}

/** What a node that cannot be trusted last said of the pod is not worth following. */
function troubleWithNode(pod: Pod, nodeName: string, inquiry: Inquiry): Trouble | undefined {
  const { state, history } = inquiry;
  const ref = nodeRef(nodeName);
  const node = state.node(nodeName);
  if (node && isJoining(node, inquiry)) return undefined;
  const doubt = nodeDoubt(state, nodeName);
  const isLost = node ? !node.ready : history.lastSeen(ref)?.type === 'DELETED';
  if (!isLost && (!doubt || (doubt.reason === 'KERNEL_OOM' && !pod.readyCondition))) return undefined;
  const isShownReady = pod.readyCondition ? 'shown as ready, but ' : '';
  const cause = inquiry.assess(ref);
  return {
    verdict: !isLost && doubt?.reason === 'KERNEL_OOM' ? 'UNKNOWN' : 'FAILING',
    state: `${isShownReady}on a failing node`,
    topic: 'NODE',
    sinceMs: cause.sinceMs,
    cause,
    leads: [
      ['NODE_LOST', ref],
      ['STALE_RUNNING', ref],
    ],
  };
}

/** It came with `spec.nodeName`, and no kubelet has spoken for it. A node may be recorded a moment after its pod. */
function isPinnedToNothing(
  { nodeName = '', scheduledAtMs, startedAtMs, phase, createdAtMs = 0 }: Pod,
  inquiry: Inquiry,
): boolean {
  const isUntouched = phase === 'Pending' && scheduledAtMs === undefined && startedAtMs === undefined;
  return isUntouched && inquiry.nowMs - createdAtMs > WATCH_LAG_MS && inquiry.isMissing(nodeRef(nodeName));
}

/** What stands between a pod and its purpose. The first stage of its life that fails is the one that is told. */
export function troubleOf(pod: Pod, inquiry: Inquiry): Trouble {
  if (isTerminating(pod)) return leavingTrouble(pod, pod.deletionDueMs as number, inquiry);
  if (isFinished(pod)) return endedTrouble(pod, inquiry);
  if (pod.nodeName === undefined) return schedulingTrouble(pod, inquiry);
  const withNode = troubleWithNode(pod, pod.nodeName, inquiry);
  if (withNode) return withNode;
  if (isPinnedToNothing(pod, inquiry))
    return {
      verdict: 'FAILING',
      state: 'tied to a node that does not exist',
      detail: pod.nodeName,
      topic: 'NODE',
      remedy: 'Take nodeName out of its template, or correct it.',
    };
  if (isPartial(pod)) return { verdict: 'UNKNOWN', state: 'known only by name and node' };
  const fault = containerFaultOf(pod) ?? loopingFaultOf(pod, inquiry.nowMs);
  if (fault) return containerTrouble(pod, fault, inquiry);
  if (pod.readyCondition) return { verdict: 'HEALTHY', state: 'ready' };
  if (pod.phase !== 'Running') return unstartedTrouble(pod, inquiry);
  return cleanExitTrouble(pod, inquiry) ?? unreadyTrouble(pod, inquiry);
}
