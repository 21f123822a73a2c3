import {
  countOf,
  isActive,
  isControllerKind,
  listOf,
  type OtherObject,
  type Pod,
  type Ref,
  type StatusCondition,
  scopes,
  uniqueRefs,
} from '../../../kube/index.js';
import { isBatch } from '../../rules/concentration.js';
import { kubectlOn, mentions, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, PATIENCE_MS, worstFirst } from '../assessment.js';
import { readingsOf } from '../condition-reading.js';
import type { Inquiry } from '../inquiry.js';
import { byWeight, linkOfPlights, plightsOf } from '../pod-troubles.js';
import { revisionsOf } from '../rollout.js';
import { assessReplicas } from './replicas.js';

const MOST_CHILDREN = 50;

function conditionText({ type, status, reason, message }: StatusCondition): string {
  return `${type}=${status}${reason ? `, for ${reason}` : ''}${message ? ` (${quoted(message)})` : ''}`;
}

function concernsOf(object: OtherObject, { message = '' }: StatusCondition, inquiry: Inquiry): Concern[] {
  const edited = object.namespace === undefined ? [] : inquiry.editsIn(object.namespace).map(({ subject }) => subject);
  const named = uniqueRefs(edited.filter(({ name }) => name !== object.name && mentions(message, name)));
  return [
    {
      subject: object,
      tie: 'TOUCHES',
      reason: 'It set what the resource asks for, before its condition turned.',
    },
    ...named.map((subject): Concern => ({ subject, tie: 'TOUCHES', reason: 'The message names it.' })),
  ];
}

function byConditions(object: OtherObject, inquiry: Inquiry): Assessment {
  const { conditions = [], generation = 0, observedGeneration = generation } = object;
  const title = titleOf(object);
  const [worst] = readingsOf(object, inquiry).sort(
    (a, b) => worstFirst(a, b) || Number(!a.condition.message) - Number(!b.condition.message),
  );
  const checked =
    conditions.length > 0
      ? [
          `its conditions ${listOf(
            conditions.map(({ type }) => type),
            6,
          )}`,
        ]
      : [];
  if (worst && worst.verdict !== 'HEALTHY') {
    const { condition, verdict } = worst;
    const onsetMs = condition.sinceMs ?? object.timeMs;
    return assessed(object, verdict, `${title} reports ${conditionText(condition)}`, {
      sinceMs: onsetMs,
      // An operator's word is the only sign that an edit went well, and it lags.
      course: { onsetMs, goodStartMs: onsetMs - PATIENCE_MS },
      concerns: concernsOf(object, condition, inquiry),
      remedy: `Read ${kubectlOn('describe', object)}, then the logs of its controller.`,
      checked,
    });
  }
  if (observedGeneration < generation)
    return assessed(
      object,
      inquiry.verdictOnWaiting(object.timeMs),
      `${title} has a change that its controller has not taken up`,
      {
        sinceMs: object.timeMs,
        remedy: 'If it lasts, check that its controller runs.',
        checked,
      },
    );
  if (worst) return assessed(object, 'HEALTHY', `${title} reports ${worst.condition.type}=True`, { checked });
  return assessed(object, 'UNKNOWN', `${title} exists, and reports no condition that tells how it is doing`, {
    checked,
  });
}

/** An owner that says nothing of how many pods it wants is doing as its last attempt did. */
function assessRuns(owner: Ref, pods: readonly Pod[], inquiry: Inquiry): Assessment {
  const active = pods.filter(isActive);
  const latest = pods.toSorted((a, b) => (b.createdAtMs ?? 0) - (a.createdAtMs ?? 0)).slice(0, 1);
  const cause = linkOfPlights(owner, plightsOf(active.length > 0 ? active : latest, inquiry).sort(byWeight), inquiry);
  const says = cause
    ? `is ${cause.verdict.toLowerCase()}`
    : active.length > 0
      ? `has ${countOf(active.length, 'pod')} at work`
      : 'has no pod at work, and its last one succeeded';
  return assessed({ ...owner, ...inquiry.history.position }, cause?.verdict ?? 'HEALTHY', `${titleOf(owner)} ${says}`, {
    cause,
    checked: ['its pods'],
  });
}

/** What it owns: pods that are its replicas, and other objects. */
function childrenOf(owner: Ref, inquiry: Inquiry): Assessment[] {
  const { state } = inquiry;
  const revisions = revisionsOf(state, owner);
  const pods = state.members(scopes.podsOwnedBy(owner));
  const runsOnce = revisions.length === 0 && pods.every((pod) => isBatch(pod) || !isActive(pod));
  const others = [...state.members(scopes.controllersOwnedBy(owner)), ...state.members(scopes.othersOwnedBy(owner))]
    .filter(({ kind }) => kind.includes('.') || (isControllerKind(kind) && !kind.startsWith('Replica')))
    .slice(0, MOST_CHILDREN);
  const ofPods =
    revisions.length + pods.length === 0
      ? []
      : [runsOnce ? assessRuns(owner, pods, inquiry) : assessReplicas(owner, inquiry)];
  return [...ofPods, ...others.map((child) => inquiry.assess(child))];
}

/** Of a kind with no comparison of its own, or of an owner that is only named. Undefined if nothing is known of it. */
export function assessByConditions(
  ref: Ref,
  object: OtherObject | undefined,
  inquiry: Inquiry,
): Assessment | undefined {
  const own = object && byConditions(object, inquiry);
  const children = childrenOf(ref, inquiry).filter(
    ({ verdict, subject }) => verdict !== 'UNKNOWN' || !subject.kind.includes('.'),
  );
  // Old runs and orders stay behind, failed, under an owner that has long been well again.
  const isLeftOver = ({ subject }: Assessment): boolean =>
    own?.verdict === 'HEALTHY' && subject.kind !== ref.kind && (subject.kind === 'Job' || subject.kind.includes('.'));
  const [worst] = children.filter((child) => !isLeftOver(child)).sort(worstFirst);
  if (!worst) return own;
  const checked = [
    ...(own?.checked ?? []),
    ...(worst.subject.kind === ref.kind
      ? (worst.checked ?? [])
      : [`the ${countOf(children.length, 'object')} that it owns`]),
  ];
  if (own && own.verdict !== 'UNKNOWN' && worstFirst(own, worst) <= 0)
    return { ...own, checked, cause: worst.verdict === own.verdict && own.verdict !== 'HEALTHY' ? worst : undefined };
  if (worst.subject.kind === ref.kind) return { ...worst, checked };
  const seen = object ?? { ...ref, ...inquiry.history.position };
  return worst.verdict === 'HEALTHY'
    ? assessed(seen, 'HEALTHY', `all that ${titleOf(ref)} owns has what it wants`, { checked })
    : assessed(seen, worst.verdict, `a part of ${titleOf(ref)} is ${worst.verdict.toLowerCase()}`, {
        cause: worst,
        checked,
      });
}
