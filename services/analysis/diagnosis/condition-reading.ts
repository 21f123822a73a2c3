import {
  fieldsOf,
  itemsOf,
  type Model,
  nodeConditionOf,
  type OtherObject,
  type StatusCondition,
  textOf,
} from '../../kube/index.js';
import type { Verdict } from './assessment.js';
import type { Inquiry } from './inquiry.js';

export interface Reading {
  readonly condition: StatusCondition;
  readonly verdict: Verdict;
}

/** A word of a name in camel case that tells of a failure, unless it is denied, as in `NoErrors`. */
const ILL =
  /(?<!Not?|Without)(Degraded|Fail(ed|ure|ing)?|Error(ed)?|Stalled|Invalid|Unhealthy|Unavailable|Denied|Missing|Aborted|Exceeded)s?(?![a-z])/;
/** Conditions that are bad when false. Of any other the twin cannot tell which way is good. */
const WELL =
  /(Not)?(Ready|Available|Healthy|Synced|Established|Accepted|Programmed|ResolvedRefs|Reconciled|Succeeded|Success|Released|Valid|Bound|Admitted|Provisioned|Initialized|Installed)$/;
const UNDER_WAY =
  /Progress|Pending|Reconcil|Creating|Provisioning|Initializing|Installing|Updating|Upgrading|Scaling|Starting|Issuing|Waiting|Paused/i;
const AT_WORK = /^(Progressing|Reconciling|Issuing|Paused)$/;

/** The Gateway API keeps conditions for each parent or listener. Other kinds have only a phase or a health, in a printer column. */
function reportsOf(object: OtherObject, { history }: Inquiry): StatusCondition[] {
  const status = fieldsOf(history.manifestOf(object as Model)?.status);
  const parts = [status.parents, status.listeners, status.ancestors].flatMap(itemsOf);
  const health = fieldsOf(status.health).status;
  const ill = [status.phase, status.state, health].flatMap((each) => textOf(each) ?? []).find((each) => ILL.test(each));
  return [
    ...(object.conditions ?? []),
    ...parts.flatMap(({ conditions }) => itemsOf(conditions).map(nodeConditionOf)),
    ...(ill ? [{ type: ill, status: 'True' }] : []),
  ];
}

/** What each of an object's conditions says of it, for those whose names can be understood. */
export function readingsOf(object: OtherObject, inquiry: Inquiry): Reading[] {
  const conditions = reportsOf(object, inquiry);
  const holds = (pattern: RegExp): boolean =>
    conditions.some(({ type, status }) => status === 'True' && pattern.test(type));
  const isAtWork = holds(AT_WORK);
  const isReady = holds(/^Ready$/);
  const verdictOf = ({ type, status, reason = '', sinceMs = object.timeMs }: StatusCondition): Verdict | undefined => {
    const [well, negation] = WELL.exec(type) ?? [];
    if (well ? negation : ILL.test(type)) return status === 'True' ? 'FAILING' : undefined;
    if (status === 'False' && ILL.test(reason)) return 'FAILING';
    if (!well || (status === 'Unknown' && isReady)) return undefined;
    if (status === 'True') return 'HEALTHY';
    return status === 'False' && !isAtWork && !UNDER_WAY.test(reason) ? 'FAILING' : inquiry.verdictOnWaiting(sinceMs);
  };
  return conditions.flatMap((condition) => {
    const verdict = verdictOf(condition);
    return verdict ? { condition, verdict } : [];
  });
}
