import { type Change, type History, isController, type Pod, podsOf } from '../../kube/index.js';
import { isReannotated, nodeChangeOf, PodChange } from './changes.js';
import { type ConditionUpdate, Examination, type OpenConditions } from './examination.js';
import { RULES } from './kinds/index.js';
import type { Thresholds } from './thresholds.js';

function noticePod(change: PodChange, exam: Examination): void {
  for (const rule of RULES) rule.onPod?.(change, exam);
}

/** The annotation of a controller also silences its pods. */
function reannotatePods(change: Change, exam: Examination): void {
  for (const pod of podsOf(exam.state, change.model))
    noticePod(new PodChange({ ...change, type: 'MODIFIED', model: pod, before: pod }, exam.state, true), exam);
}

function notice(change: Change, exam: Examination): void {
  const { model } = change;
  if (model.kind === 'Pod') noticePod(new PodChange(change as Change<Pod>, exam.state), exam);
  else if (model.kind === 'Node' || model.kind === 'NodeSilence') {
    const nodeChange = nodeChangeOf(change, exam.state);
    if (nodeChange.healthChanged || nodeChange.offerChanged) for (const rule of RULES) rule.onNode?.(nodeChange, exam);
  } else if (model.kind !== 'PodMetrics') {
    for (const rule of RULES) rule.onOther?.(change, exam);
    if (isController(model) && isReannotated(change)) reannotatePods(change, exam);
  }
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
  for (const change of changes) notice(change, exam);
  return exam.updates;
}
