import {
  type Controller,
  countOf,
  formatDuration,
  isActive,
  isReady,
  isTerminating,
  nodeRef,
  type Pod,
  podsOf,
  type Ref,
  sameRef,
  uniqueRefs,
} from '../../../kube/index.js';
import { admittedPredecessorOf, departureOf, isRejected } from '../../disruptions/index.js';
import { isPartlyListed, standingOf } from '../../findings/standing.js';
import { kubectl, kubectlOn, plural, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, PATIENCE_MS, type Verdict, worstFirst } from '../assessment.js';
import { controlPlaneFault } from '../control-plane.js';
import type { Inquiry } from '../inquiry.js';
import { byWeight, linkOfPlights, type Plight, plightsOf } from '../pod-troubles.js';
import { isBehind, outdatedTest, revisionsOf } from '../rollout.js';
import { creationPlight } from '../troubles/admission.js';
import { idleness } from './idle.js';

/** A replica group, counted. */
interface Count {
  readonly group: Ref;
  readonly controller?: Controller;
  readonly wanted: number;
  readonly all: readonly Pod[];
  readonly active: readonly Pod[];
  readonly ready: number;
  readonly outdated: readonly Pod[];
}

/** Without its pods, the controller's status is all that there is. */
function byStatusAlone(controller: Controller, wanted: number, inquiry: Inquiry): Assessment {
  const { failure, readyReplicas } = controller;
  const says = `${titleOf(controller)} reports ${readyReplicas} of ${countOf(wanted, 'pod')} ready`;
  const checked = ["its controller's status"];
  if (!failure)
    return assessed(
      controller,
      'UNKNOWN',
      `${says}, but its pods are not ${inquiry.state.covers('Pod') ? 'all ' : ''}in the record`,
      { checked },
    );
  const refused = creationPlight(controller, wanted - readyReplicas, [], inquiry);
  return assessed(controller, 'FAILING', says, {
    sinceMs: failure.sinceMs,
    cause: (refused && linkOfPlights(controller, [refused], inquiry)) ?? deadlineLink(controller),
    remedy: `Its pods are not in the record. They tell why: ${kubectlOn('describe', controller)}.`,
    checked,
  });
}

function rolloutConcerns(subject: Controller): Concern[] {
  return [
    {
      subject,
      tie: 'TOUCHES',
      fields: /^spec\.(minReadySeconds|strategy|updateStrategy|progressDeadline)/,
      reason: 'It set how fast the rollout may go.',
    },
    { subject, tie: 'TOUCHES', fields: /template\./, reason: 'It began the rollout.' },
  ];
}

/** Pods that its strategy leaves on an older template. */
function heldBack({ controller, wanted }: Count): string | undefined {
  const { observedGeneration, updatedReplicas = 0, strategy, partition } = controller ?? {};
  if (observedGeneration === undefined || updatedReplicas >= wanted || !(partition || strategy === 'OnDelete'))
    return undefined;
  return `its latest template has reached only ${updatedReplicas} of them, as ${partition ? `its partition of ${partition}` : 'its strategy OnDelete'} asks`;
}

function deadlineLink(controller: Controller): Assessment | undefined {
  const { failure } = controller;
  return (
    failure &&
    assessed(
      controller,
      'FAILING',
      `its controller reports ${failure.reason}${failure.message ? ` (${quoted(failure.message)})` : ''}`,
      {
        sinceMs: failure.sinceMs,
        concerns: rolloutConcerns(controller),
      },
    )
  );
}

/** Why pods that it wants do not exist. */
function absencePlights({ group, controller, wanted, all, active }: Count, inquiry: Inquiry): Plight[] {
  const revisions = revisionsOf(inquiry.state, group);
  const refused = [...revisions, ...(controller ? [controller] : [])].flatMap((creator) => {
    const own = creator === controller ? all : all.filter(({ owner }) => owner?.name === creator.name);
    // A DaemonSet that surges asks for more pods than it wants.
    const missing =
      (creator.desired ?? 0) - own.filter(isActive).length || Number(creator.kind === 'DaemonSet' && isBehind(creator));
    return (missing > 0 && creationPlight(creator, missing, own, inquiry)) || [];
  });
  if (refused.length > 0 || active.length >= wanted) return refused.slice(0, 1);
  const waitsForOld = group.kind === 'StatefulSet' || group.kind === 'DaemonSet' || controller?.strategy === 'Recreate';
  // Rejected pods stay behind for good. Those from before the last pod that was let in tell nothing of today.
  const admittedMs = all.reduce(
    (latest, pod) => (isRejected(pod) ? latest : Math.max(latest, pod.createdAtMs ?? 0)),
    0,
  );
  const sinceMs = Math.min(admittedMs, inquiry.nowMs - PATIENCE_MS);
  const rejected = all
    .filter((pod) => isRejected(pod) && (pod.createdAtMs ?? Infinity) >= sinceMs)
    .sort((a, b) => b.sequence - a.sequence)
    .slice(0, 1);
  return plightsOf([...rejected, ...(waitsForOld ? all.filter(isTerminating) : [])], inquiry).map((plight) => ({
    ...plight,
    trouble: { ...plight.trouble, leads: [['ADMISSION_LOOP', group], ...(plight.trouble.leads ?? [])] },
  }));
}

/** Old pods that fail do not count against a rollout that is replacing them. A lost node's daemon is not wanted. */
function plightsIn(count: Count, inquiry: Inquiry): Plight[] {
  const { group, active, outdated, wanted, ready } = count;
  const isSurplus = (pod: Pod): boolean =>
    group.kind === 'DaemonSet' && ready >= wanted && !isReady(pod) && inquiry.state.node(pod.nodeName)?.ready === false;
  const old = new Set(outdated);
  const current = [
    ...plightsOf(
      active.filter((pod) => !old.has(pod) && !isSurplus(pod)),
      inquiry,
    ),
    ...absencePlights(count, inquiry),
  ];
  const isMoving = current.length > 0 && current.every(({ trouble }) => trouble.verdict === 'CHANGING');
  return [...current.sort(byWeight), ...(isMoving ? [] : plightsOf(outdated, inquiry).sort(byWeight))].sort((a, b) =>
    worstFirst(a.trouble, b.trouble),
  );
}

/** All that shows of an aborted canary whose controller is not recorded. */
function abandonedRevision(group: Ref, inquiry: Inquiry): Assessment | undefined {
  const [newest] = revisionsOf(inquiry.state, group);
  if (newest?.desired !== 0) return undefined;
  const says = `its newest revision, ${titleOf(newest)}, is given no pods, as when a rollout is paused or aborted`;
  return assessed(newest, inquiry.verdictOnWaiting(newest.timeMs), says, {
    sinceMs: newest.timeMs,
    remedy: `Read ${kubectlOn('describe', group)}.`,
  });
}

/** No pod is in trouble, and yet it is not there. */
function standstill({ group, controller, all, outdated }: Count, inquiry: Inquiry): Assessment | undefined {
  if (!controller) return abandonedRevision(group, inquiry);
  if (controller.paused && (outdated.length > 0 || isBehind(controller)))
    return assessed(controller, 'FAILING', 'its rollout is paused', {
      concerns: [{ subject: group, tie: 'DECIDES', fields: /paused$/, reason: 'It paused the rollout.' }],
      remedy: `Let it go on: ${kubectlOn('rollout resume', group)}.`,
    });
  const movedMs = all.reduce((latest, { timeMs }) => Math.max(latest, timeMs), controller.timeMs);
  const fault = controlPlaneFault('kube-controller-manager', inquiry);
  if (fault || inquiry.verdictOnWaiting(movedMs) === 'CHANGING') return fault ?? deadlineLink(controller);
  return (
    deadlineLink(controller) ??
    assessed(controller, 'FAILING', `its controller has done nothing for ${formatDuration(inquiry.nowMs - movedMs)}`, {
      sinceMs: movedMs,
      concerns: rolloutConcerns(controller),
      remedy: `${kubectlOn('describe', group)} shows what it waits for. If nothing, check kube-controller-manager.`,
    })
  );
}

/** What took away the pod that an unready one replaces. */
function lossBehind({ active }: Count, { history }: Inquiry): Assessment | undefined {
  const replacement = active.find((pod) => !isReady(pod));
  const departure = replacement && admittedPredecessorOf(history, replacement)?.departure;
  const { cause, summary } = (departure && departureOf(history, departure)) ?? {};
  if (!departure || cause === 'ROLLOUT' || cause === 'UNKNOWN') return undefined;
  const { model, sequence, timeMs } = departure;
  return assessed({ ...model, sequence, timeMs }, 'CHANGING', `pod ${model.name} was ${summary}`, { sinceMs: timeMs });
}

function headline({ wanted, ready, outdated }: Count, verdict: Verdict, isRollingOut: boolean): string {
  const counts = `${ready} of ${countOf(wanted, 'pod')} ready`;
  if (!isRollingOut && ready === 0) return `is down, with ${counts}`;
  if (!isRollingOut) return ready < wanted || verdict === 'HEALTHY' ? `has ${counts}` : `shows ${counts}`;
  const old = outdated.filter(isReady).length;
  const serving =
    old > 0 ? `, while ${countOf(old, 'old pod')} still ${plural(old, 'serves', 'serve')}` : `, with ${counts}`;
  return `${verdict === 'FAILING' ? 'cannot finish its rollout' : 'is rolling out'}${serving}`;
}

/** A StatefulSet replaces no pod that is not ready, even when the template has been mended. */
function stuckOrdinalRemedy({ group, outdated }: Count, cause: Assessment | undefined): string | undefined {
  const pod =
    group.kind === 'StatefulSet' ? outdated.find((each) => !isReady(each) && sameRef(each, cause?.subject)) : undefined;
  return (
    pod &&
    `The failing pod is of an older revision, and a StatefulSet waits for it to be ready before it replaces it: ${kubectl('delete pod', pod)}.`
  );
}

/** Of a Deployment, a StatefulSet, a DaemonSet, or any other owner of replicas, recorded or only named. */
export function assessReplicas(group: Ref, inquiry: Inquiry): Assessment {
  const { state, history } = inquiry;
  const controller = state.controller(group);
  const standing = standingOf(state, group);
  const all = podsOf(state, group);
  const active = all.filter(isActive);
  const { wanted, ready } = standing;
  const count: Count = {
    group,
    controller,
    wanted,
    ready,
    all,
    active,
    outdated: active.filter(outdatedTest(state, group, active)),
  };
  const seen = controller ?? { ...group, ...history.position };
  if (wanted === 0) {
    const [says, particulars] = idleness(group, controller, inquiry);
    return assessed(seen, 'IDLE', `${titleOf(group)} ${says}`, particulars);
  }
  const isUnseen = !state.covers('Pod') || (isPartlyListed(state, group, standing) && history.lastSeen(group)?.listed);
  if (controller && isUnseen && active.every(isReady)) return byStatusAlone(controller, wanted, inquiry);

  const plights = plightsIn(count, inquiry);
  const isPaused = controller?.paused === true && isBehind(controller);
  const isRollingOut = count.outdated.length > 0 || isPaused;
  const isThere = ready >= wanted && !isRollingOut && !(controller && isBehind(controller));
  const ofPods = linkOfPlights(group, plights, inquiry);
  const overdue = controller && ofPods?.verdict === 'CHANGING' && isRollingOut ? deadlineLink(controller) : undefined;
  const cause = overdue
    ? { ...overdue, cause: ofPods }
    : (ofPods ?? (isThere ? undefined : standstill(count, inquiry)));
  const verdict = cause?.verdict ?? (isThere ? 'HEALTHY' : 'CHANGING');
  const remedy = stuckOrdinalRemedy(count, cause);
  const loss = ready < wanted && !isRollingOut ? lossBehind(count, inquiry) : undefined;
  const isMakingGood = verdict === 'CHANGING' && !cause?.cause;
  const nodes = uniqueRefs(active.flatMap(({ nodeName }) => (state.node(nodeName) ? nodeRef(nodeName ?? '') : [])));
  return assessed(seen, verdict, `${titleOf(group)} ${headline(count, verdict, isRollingOut)}`, {
    cause: cause && { ...cause, ...(remedy && { remedy, concerns: [] }), ...(isMakingGood && { cause: loss }) },
    aside: loss && !isMakingGood ? `before that, ${loss.says}` : heldBack(count),
    checked: [
      `the containers and readiness of ${countOf(active.length, 'pod')}`,
      ...(nodes.length > 0 ? [`the health of ${countOf(nodes.length, 'node')}`] : []),
      ...(controller ? ['its rollout'] : []),
    ],
    caveats:
      controller || revisionsOf(state, group).length > 0
        ? []
        : ['Its controller is not in the record, so the number that it wants is inferred.'],
  });
}
