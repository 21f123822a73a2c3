import {
  type ClusterState,
  HOUR_MS,
  isTerminating,
  type KubeEvent,
  listOf,
  MINUTE_MS,
  type Pod,
  podsOf,
  replicaGroupOf,
  scopes,
} from '../../../kube/index.js';
import { happenedAtMs } from '../../health/node-doubt.js';
import { isBatch } from '../../rules/concentration.js';
import { kubectl, quoted } from '../../words.js';
import { isBroken, PATIENCE_MS, type Trouble } from '../assessment.js';
import { controlPlaneFault } from '../control-plane.js';
import { claimRefs } from '../dependencies.js';
import type { Inquiry } from '../inquiry.js';
import { obstacleTo } from './obstacles.js';

/** A scheduler that runs answers within seconds. */
const SCHEDULER_PATIENCE_MS = MINUTE_MS;

/** The scheduler's message, without its account of why preemption would not help. */
function schedulerVerdict({ unscheduled }: Pod): string | undefined {
  return unscheduled?.message?.split(/\. (?:no new claims|preemption:|not found$)/)[0];
}

export function waitingSinceMs({ unscheduled, createdAtMs, timeMs }: Pod): number {
  return Math.min(unscheduled?.sinceMs ?? createdAtMs ?? timeMs, timeMs);
}

function unansweredTrouble(pod: Pod, inquiry: Inquiry): Trouble {
  const { schedulerName, schedulingGates } = pod.spec;
  const sinceMs = waitingSinceMs(pod);
  if (schedulingGates)
    return {
      verdict: inquiry.verdictOnWaiting(sinceMs),
      state: 'held back from scheduling',
      detail: `by the gate ${listOf(schedulingGates)}`,
      topic: 'SCHEDULER',
      remedy: 'Check the controller that should lift the gate.',
    };
  const cause = controlPlaneFault(schedulerName ?? 'kube-scheduler', inquiry);
  return {
    verdict: cause ? 'FAILING' : inquiry.verdictOnWaiting(sinceMs, SCHEDULER_PATIENCE_MS),
    state: 'waiting for the scheduler',
    detail: schedulerName && `${schedulerName} has not looked at it`,
    topic: 'SCHEDULER',
    cause,
    remedy: `If it lasts, check that ${schedulerName ? `a scheduler named ${schedulerName}` : 'kube-scheduler'} runs.`,
  };
}

function autoscalerWord(pod: Pod, state: ClusterState): KubeEvent | undefined {
  return state
    .members(scopes.eventsAbout(pod))
    .filter(({ reason }) => /^(TriggeredScaleUp|NotTriggerScaleUp|Nominated)$/.test(reason))
    .sort((a, b) => happenedAtMs(a) - happenedAtMs(b))
    .at(-1);
}

/** What the scheduler and a node autoscaler have said of the pod. */
export function schedulerWords(pod: Pod, state: ClusterState): string | undefined {
  const message = schedulerVerdict(pod);
  const word = autoscalerWord(pod, state);
  return message && `${quoted(message)}${word ? `, and the autoscaler says ${quoted(word.message)}` : ''}`;
}

/** A node is being added, a victim is being preempted, or the pod that it replaces has yet to go. */
function isRoomOnItsWay(pod: Pod, word: KubeEvent | undefined, { state, nowMs }: Inquiry): boolean {
  if (pod.nominatedNodeName || (word && word.reason !== 'NotTriggerScaleUp')) return true;
  const group = replicaGroupOf(state, pod);
  return (
    group !== undefined && podsOf(state, group).some((each) => isTerminating(each) && (each.deletionDueMs ?? 0) > nowMs)
  );
}

/** It has no node. */
export function schedulingTrouble(pod: Pod, inquiry: Inquiry): Trouble {
  if (pod.unscheduled?.reason !== 'Unschedulable') return unansweredTrouble(pod, inquiry);
  const message = schedulerVerdict(pod) ?? '';
  const word = autoscalerWord(pod, inquiry.state);
  const claims = claimRefs(pod).map((ref) => inquiry.assess(ref));
  const claim =
    claims.find(isBroken) ??
    (/unbound/.test(message) ? claims.find(({ verdict }) => verdict === 'CHANGING') : undefined);
  const obstacle = claim ? ({ topic: 'VOLUME', cause: claim } as const) : obstacleTo(pod, message, inquiry);
  const isQueued = isBatch(pod) && obstacle.topic === 'ROOM';
  const mayPass = claim ? !isBroken(claim) : isQueued || isRoomOnItsWay(pod, word, inquiry);
  return {
    remedy: `${kubectl('describe pod', pod)} has the scheduler's attempts.`,
    ...obstacle,
    verdict: mayPass ? inquiry.verdictOnWaiting(waitingSinceMs(pod), isQueued ? HOUR_MS : PATIENCE_MS) : 'FAILING',
    state: 'unschedulable',
    detail: schedulerWords(pod, inquiry.state),
    leads: [['UNSCHEDULABLE', replicaGroupOf(inquiry.state, pod) ?? pod]],
  };
}
