import {
  type ClusterState,
  type Controller,
  controllersUnder,
  countOf,
  type Evidence,
  evidenceOf,
  isActive,
  isReady,
  isTerminating,
  listOf,
  nodeRef,
  type Pod,
  type Ref,
  scopes,
  shellWord,
} from '../../kube/index.js';
import { isRejected } from '../disruptions/index.js';
import { containerFaultOf, faultText, isCrashLooping } from '../health/container-faults.js';
import { happenedAtMs } from '../health/node-doubt.js';
import { diagnosePod } from '../health/pod-health.js';
import type { Lead } from './rule.js';
import { schedulerVerdict, schedulingAdvice } from './scheduling-advice.js';
import type { Standing } from './standing.js';
import { kubectl, kubectlOn, MOST_CITED, plural, quoted } from './words.js';

/** One reason why pods of a group are not ready. */
interface Trouble {
  /** What follows "3 pods are". */
  readonly state: string;
  readonly detail?: string;
  readonly remedy: string;
  readonly leads: readonly Lead[];
}

export interface Shortfall {
  /** "9 pods are in a crash loop (…)." */
  readonly text?: string;
  readonly remedy: string;
  readonly pods: readonly Pod[];
  readonly evidence: readonly Evidence[];
  readonly leads: readonly Lead[];
}

/** The controller of the group that cannot create pods: a quota, or an admission webhook. */
export function failingCreator(state: ClusterState, group: Ref): Controller | undefined {
  return [state.controller(group), ...controllersUnder(state, group)].find(
    (each) => each?.failure?.reason === 'FailedCreate' && each.desired,
  );
}

function undoHint(group: Ref): string {
  const rollsOut = ['Deployment', 'StatefulSet', 'DaemonSet'].includes(group.kind);
  return rollsOut
    ? ` If a rollout caused it: ${kubectlOn('rollout undo', group)}, which restarts the pods on the previous revision.`
    : '';
}

function containerTrouble(pod: Pod, group: Ref): Trouble | undefined {
  const fault = containerFaultOf(pod);
  if (!fault) return undefined;
  const detail = faultText(fault);
  const logs = kubectl('logs', pod, `-c ${shellWord(fault.container.name)} --previous`);
  const undo = undoHint(group);
  switch (fault.type) {
    case 'OOM':
      return {
        state: 'being killed for memory',
        detail,
        remedy: `Raise the memory limit, or find what grows: ${logs}.${undo}`,
        leads: [['OOM_KILLED', pod]],
      };
    case 'CRASH':
      return {
        state: isCrashLooping(fault.container) ? 'in a crash loop' : 'down after a crash',
        detail,
        remedy: `Read ${logs}.${undo}`,
        leads: [],
      };
    case 'IMAGE':
      return {
        state: 'unable to pull an image',
        detail,
        remedy: `Check the image's name and tag, the registry and the pull secret.${undo}`,
        leads: [],
      };
    case 'CONFIG':
      return {
        state: 'unable to create a container',
        detail,
        remedy: `Mend what the message names, often a missing Secret or ConfigMap.${undo}`,
        leads: [],
      };
  }
}

/** A failed mount, sandbox or probe shows in no status, only in an Event. */
function complaintAbout(state: ClusterState, pod: Pod): string | undefined {
  const [newest] = state
    .members(scopes.eventsAbout(pod))
    .filter(
      ({ warning, reason, aboutUid = pod.uid }) => warning && reason !== 'FailedScheduling' && aboutUid === pod.uid,
    )
    .sort((a, b) => happenedAtMs(b) - happenedAtMs(a));
  return newest && `${newest.reason}: ${newest.message}`;
}

function troubleOf(state: ClusterState, pod: Pod, group: Ref): Trouble {
  const { health } = diagnosePod(state, pod);
  const describe = kubectl('describe pod', pod);
  const node = nodeRef(pod.nodeName ?? '');
  if (health === 'PENDING')
    return pod.unscheduled
      ? {
          state: 'unschedulable',
          detail: schedulerVerdict(pod),
          remedy: schedulingAdvice(pod),
          leads: [['UNSCHEDULABLE', group]],
        }
      : {
          state: 'waiting for the scheduler',
          remedy: `If it lasts, check that ${pod.spec.schedulerName ?? 'kube-scheduler'} runs.`,
          leads: [],
        };
  if (health === 'DOUBTFUL' || state.node(node.name)?.ready === false)
    return {
      state: 'on a failing node',
      detail: node.name,
      remedy: `Deal with node ${node.name} first.`,
      leads: [
        ['NODE_LOST', node],
        ['STALE_RUNNING', node],
      ],
    };
  return (
    containerTrouble(pod, group) ??
    (health === 'STARTING'
      ? {
          state: 'still starting',
          detail: complaintAbout(state, pod),
          remedy: `If it lasts, ${describe} shows what a pod waits for, such as a volume or a probe.`,
          leads: [],
        }
      : {
          state: 'running but not ready',
          detail: complaintAbout(state, pod),
          remedy: `Find why the readiness probe fails, often a dependency: ${describe}.${undoHint(group)}`,
          leads: [],
        })
  );
}

/** Why pods that the group wants do not exist. */
function absence(state: ClusterState, group: Ref, pods: readonly Pod[], creator: Controller | undefined): Trouble {
  if (creator)
    return {
      state: 'refused by the API server',
      detail: creator.failure?.message,
      remedy: `Raise the quota, or mend the policy or webhook, that the message names: ${kubectlOn('describe', creator)}.`,
      leads: [],
    };
  const rejected = pods.findLast(isRejected);
  if (rejected)
    return {
      state: 'being rejected by the kubelet',
      detail: rejected.message,
      remedy: `Deal with node ${rejected.nodeName} first.`,
      leads: [['ADMISSION_LOOP', group]],
    };
  const leaving = pods.filter(isTerminating).slice(0, MOST_CITED);
  const waits =
    leaving.length > 0 && (group.kind === 'StatefulSet' || state.controller(group)?.strategy === 'Recreate');
  return {
    state: waits ? 'waiting for old ones to be gone' : 'not created yet',
    remedy: `If it lasts, ${kubectlOn('describe', group)} shows what its controller is waiting for.`,
    leads: leaving.flatMap((pod): Lead[] => [
      ['NOT_REPLACED', pod],
      ['STUCK_TERMINATING', pod],
      ['STUCK_TERMINATING', nodeRef(pod.nodeName ?? '')],
    ]),
  };
}

/** Why a replica group has fewer ready pods than it wants, the commonest reason first. */
export function shortfallOf(state: ClusterState, group: Ref, { pods, wanted }: Standing): Shortfall {
  const unready = pods.filter((pod) => isActive(pod) && !isReady(pod));
  const tally = new Map<string, { trouble: Trouble; count: number }>();
  for (const pod of unready) {
    const trouble = troubleOf(state, pod, group);
    const known = tally.get(trouble.state) ?? { trouble, count: 0 };
    tally.set(trouble.state, { ...known, count: known.count + 1 });
  }
  const missing = wanted - pods.filter(isActive).length;
  const creator = missing > 0 ? failingCreator(state, group) : undefined;
  const absent = missing > 0 ? [{ trouble: absence(state, group, pods, creator), count: missing }] : [];
  // A StatefulSet creates no more pods while one is unready, so those that exist are the reason.
  const reasons = [...[...tally.values()].sort((a, b) => b.count - a.count), ...absent];
  const clauses = reasons.map(
    ({ trouble, count }, index) =>
      `${index === 0 ? countOf(count, 'pod') : count} ${plural(count, 'is', 'are')} ${trouble.state}${trouble.detail ? ` (${quoted(trouble.detail)})` : ''}`,
  );
  return {
    text: clauses.length > 0 ? `${listOf(clauses)}.` : undefined,
    remedy: reasons[0]?.trouble.remedy ?? `Read the logs of the last crash: ${kubectlOn('logs', group, '--previous')}.`,
    pods: unready,
    evidence: [
      ...(creator ? [evidenceOf(creator, `cannot create pods: ${creator.failure?.message}`)] : []),
      ...unready.slice(0, MOST_CITED).flatMap((pod) => diagnosePod(state, pod).evidence),
    ],
    leads: reasons.flatMap(({ trouble }) => trouble.leads),
  };
}
