import {
  conditionOf,
  fieldsOf,
  formatDuration,
  isActive,
  isReady,
  type KubeEvent,
  MINUTE_MS,
  type Pod,
  podsOf,
  replicaGroupOf,
} from '../../../kube/index.js';
import { hasBeenReady } from '../../health/container-faults.js';
import { podStatus } from '../../health/pod-status.js';
import { kubectl, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, isBroken, PATIENCE_MS, type Trouble } from '../assessment.js';
import { claimRefs } from '../dependencies.js';
import type { Inquiry } from '../inquiry.js';
import { failedProbe, probeName } from './probes.js';
import { missingReference, referenceNamedIn } from './references.js';

/** What the kubelet says when it has only given up waiting. It comes after the message that tells why. */
const VAGUE = /timed out waiting|context deadline exceeded|unmounted volumes=|failed to sync \w+ cache/;
const COMPLAINT = /^(?!FailedScheduling|FailedToRetrieve)(Failed|NetworkNotReady)/;
const SHORTEST_PATIENCE_MS = 2 * MINUTE_MS;
const MOST_SIBLINGS_TIMED = 20;

export function startedMs(pod: Pod): number {
  return pod.startedAtMs ?? pod.scheduledAtMs ?? pod.createdAtMs ?? pod.timeMs;
}

/** The pod on another node that has one of this pod's claims. */
function volumeHolder(pod: Pod, inquiry: Inquiry): Assessment | undefined {
  const holder = inquiry.state
    .pods(pod.namespace)
    .find(
      ({ nodeName, spec }) =>
        nodeName && nodeName !== pod.nodeName && spec.claimNames?.some((name) => pod.spec.claimNames?.includes(name)),
    );
  if (!holder?.nodeName) return undefined;
  const node = inquiry.assess({ kind: 'Node', name: holder.nodeName });
  if (isBroken(node))
    return {
      ...node,
      says: `${node.says}, and the volume is still attached there`,
      remedy: `Bring node ${holder.nodeName} back, or make sure that it is powered off and release its volumes with ${kubectl('taint node', node.subject, 'node.kubernetes.io/out-of-service=nodeshutdown:NoExecute')}. Risk: if it still runs, two writers can corrupt the volume.`,
      leads: [['NODE_LOST', node.subject]],
    };
  const says = `its volume is still attached to node ${holder.nodeName}, for ${titleOf(holder)}`;
  return assessed(holder, isActive(holder) ? 'FAILING' : inquiry.assess(holder).verdict, says, {
    remedy: 'A ReadWriteOnce volume serves one node at a time: run one replica, with the strategy Recreate.',
  });
}

function complaintTrouble(pod: Pod, { reason, message }: KubeEvent, inquiry: Inquiry): Trouble {
  const isVolume = /Mount|Volume/.test(reason);
  const isAttachedElsewhere = message.includes('Multi-Attach');
  const cause = isAttachedElsewhere ? volumeHolder(pod, inquiry) : undefined;
  const isDetaching = isAttachedElsewhere && (cause?.verdict ?? 'CHANGING') === 'CHANGING';
  const mayPass = isDetaching || reason === 'NetworkNotReady' || VAGUE.test(message);
  return {
    verdict: mayPass ? inquiry.verdictOnWaiting(startedMs(pod), SHORTEST_PATIENCE_MS) : 'FAILING',
    state: isVolume ? 'unable to mount a volume' : 'unable to start',
    detail: `${reason}: ${quoted(message)}`,
    topic: isVolume ? 'VOLUME' : 'SANDBOX',
    remedy: `Check the ${isVolume ? 'volume, and the storage driver' : 'container runtime and the network plugin'} of node ${pod.nodeName}: ${kubectl('describe pod', pod)}.`,
    ...(cause ? { cause } : referenceNamedIn(message, pod, ['mount'], inquiry)),
  };
}

/** Why the kubelet cannot set the pod up, newest first, unless it has got further since. */
function complaintsAbout(pod: Pod, inquiry: Inquiry): KubeEvent[] {
  const status = fieldsOf(inquiry.history.manifestOf(pod)?.status);
  if (conditionOf(status, 'PodReadyToStartContainers')?.status === 'True') return [];
  const events = inquiry.eventsAbout(pod);
  const attached = events.findIndex(({ reason }) => reason === 'SuccessfulAttachVolume');
  return events.filter(
    ({ reason }, age) =>
      COMPLAINT.test(reason) && !(reason === 'FailedAttachVolume' && attached >= 0 && age > attached),
  );
}

/** It has a node, and no container of it has failed or begun to serve. */
export function unstartedTrouble(pod: Pod, inquiry: Inquiry): Trouble {
  const hasRun = pod.containers.some(({ running, terminated }) => running || terminated);
  const complaints = hasRun ? [] : complaintsAbout(pod, inquiry);
  const complaint = complaints.find(({ message }) => !VAGUE.test(message)) ?? complaints[0];
  if (complaint) return complaintTrouble(pod, complaint, inquiry);
  const lacking = hasRun
    ? undefined
    : (missingReference(pod, ['mount'], inquiry) ??
      claimRefs(pod)
        .map((ref) => inquiry.assess(ref))
        .find(isBroken));
  if (lacking) return { verdict: 'FAILING', state: 'unable to mount a volume', topic: 'VOLUME', cause: lacking };
  // Sidecars are init containers too, and run on. They start in order, so the last is the one that is waited for.
  const initial = pod.containers.findLast(({ init, running }) => init && running);
  const verdict = inquiry.verdictOnWaiting(startedMs(pod));
  return {
    verdict,
    state: 'still starting',
    detail: initial
      ? `init container ${initial.name} has not finished`
      : verdict === 'FAILING'
        ? `${podStatus(pod)} for ${formatDuration(inquiry.nowMs - startedMs(pod))}`
        : undefined,
    topic: initial ? 'CRASH' : 'SANDBOX',
    container: initial?.name,
    remedy: `If it lasts, ${kubectl('describe pod', pod)} shows what a pod waits for, such as a volume or an init container.`,
  };
}

/** Twice what its ready siblings took. */
function usualStartMs(pod: Pod, { state }: Inquiry): number {
  const group = replicaGroupOf(state, pod);
  const takenMs = (group ? podsOf(state, group) : [])
    .filter(isReady)
    .slice(0, MOST_SIBLINGS_TIMED)
    .map((each) => (each.readyChangedAtMs ?? Infinity) - startedMs(each));
  return Math.min(Math.max(2 * Math.min(...takenMs), SHORTEST_PATIENCE_MS), PATIENCE_MS);
}

/** Its containers run, and it is not ready. */
export function unreadyTrouble(pod: Pod, inquiry: Inquiry): Trouble {
  if (pod.containersReady)
    return {
      verdict: inquiry.verdictOnWaiting(pod.readyChangedAtMs ?? startedMs(pod)),
      state: 'running but not ready',
      detail: `its containers are ready, but ${pod.readyReason === 'ReadinessGatesNotReady' ? 'a readiness gate is not' : 'the pod is not marked so'}`,
      topic: 'PROBE',
      remedy: `${kubectl('describe pod', pod)} shows the condition that is missing. Check the controller that sets it.`,
    };
  const probe = failedProbe(pod, ['Readiness', 'Startup', 'Liveness'], inquiry);
  const hasFailed = hasBeenReady(pod) || probe?.isDefinite;
  const verdict = hasFailed
    ? 'FAILING'
    : inquiry.verdictOnWaiting(startedMs(pod), probe ? usualStartMs(pod, inquiry) : PATIENCE_MS);
  return {
    verdict,
    state: verdict === 'FAILING' ? 'running but not ready' : 'still starting',
    detail:
      probe?.text ??
      (verdict === 'FAILING'
        ? `no Event tells why the ${probeName(pod, 'Readiness', inquiry)} does not pass`
        : undefined),
    topic: 'PROBE',
    remedy:
      probe?.remedy ??
      `If it lasts, find why the readiness probe fails, often a dependency: ${kubectl('describe pod', pod)}.`,
  };
}
