import { type Change, type ClusterState, type History, isController, type Pod, podsOf } from '../../kube/index.js';
import { isReannotated, nodeChangeOf, PodChange } from './changes.js';
import { type ConditionUpdate, Examination, type OpenConditions } from './examination.js';
import { RULES } from './kinds/index.js';
import type { Rule } from './rule.js';
import type { Thresholds } from './thresholds.js';

/** Shows one change to a rule. */
type Notice = (rule: Rule, exam: Examination) => void;

function podNotice(change: PodChange): Notice {
  return (rule, exam) => rule.onPod?.(change, exam);
}

function noticesOf(change: Change, state: ClusterState): Notice[] {
  const { model } = change;
  if (model.kind === 'PodMetrics') return [];
  if (model.kind === 'Pod') return [podNotice(new PodChange(change as Change<Pod>, state))];
  if (model.kind === 'Node' || model.kind === 'NodeSilence') {
    const nodeChange = nodeChangeOf(change, state);
    return nodeChange.healthChanged || nodeChange.offerChanged
      ? [(rule, exam): void => rule.onNode?.(nodeChange, exam)]
      : [];
  }
  // The annotation of a controller also silences its pods.
  const pods = isController(model) && isReannotated(change) ? podsOf(state, model) : [];
  return [
    (rule, exam): void => rule.onOther?.(change, exam),
    ...pods.map((pod) =>
      podNotice(new PodChange({ ...change, type: 'MODIFIED', model: pod, before: pod }, state, true)),
    ),
  ];
}

/**
 * Called after each change, or once after a run of listed ones with each object's net change. `history` ends at the
 * record being folded and has its marks. Its `state` is in memory; the rest of it reads the disk.
 */
export function reexamine(
  changes: readonly Change[],
  history: History,
  open: OpenConditions,
  thresholds: Thresholds,
): ConditionUpdate[] {
  const exam = new Examination(history, open, thresholds, changes.length > 1);
  const notices = changes.flatMap((change) => noticesOf(change, exam.state));
  // Rule by rule, so that in a list too each finds all that those before it have concluded.
  for (const rule of RULES) for (const notice of notices) notice(rule, exam);
  return exam.updates;
}
