import {
  type Change,
  type ClusterState,
  type History,
  isController,
  isRoutine,
  type Pod,
  podsOf,
} from '../../kube/index.js';
import { isReannotated, type NodeChange, nodeChangeOf, PodChange } from './changes.js';
import { type ConditionUpdate, Examination, type OpenConditions } from './examination.js';
import { RULES } from './kinds/index.js';
import type { Rule } from './rule.js';
import type { Thresholds } from './thresholds.js';

/** A change, as one of a rule's handlers takes it. */
interface Notice {
  readonly pod: PodChange | undefined;
  readonly node: NodeChange | undefined;
  readonly other: Change | undefined;
}

type Handlers = Pick<Rule, 'onPod' | 'onNode' | 'onOther'>;

/** All of one shape, since every record passes through each. */
const HANDLERS: readonly Handlers[] = RULES.map(({ onPod, onNode, onOther }) => ({ onPod, onNode, onOther }));

function addNotices(notices: Notice[], change: Change, state: ClusterState): void {
  const add = (pod?: PodChange, node?: NodeChange, other?: Change): number => notices.push({ pod, node, other });
  const { model } = change;
  if (model.kind === 'Pod') add(new PodChange(change as Change<Pod>, state));
  else if (model.kind === 'Node' || model.kind === 'NodeSilence') {
    const nodeChange = nodeChangeOf(change, state);
    if (nodeChange.healthChanged || nodeChange.offerChanged) add(undefined, nodeChange);
  } else if (model.kind !== 'PodMetrics' && !(model.kind === 'Event' && isRoutine(model))) {
    add(undefined, undefined, change);
    // The annotation of a controller also silences its pods.
    for (const pod of isController(model) && isReannotated(change) ? podsOf(state, model) : [])
      add(new PodChange({ ...change, type: 'MODIFIED', model: pod, before: pod }, state, true));
  }
}

function notify({ onPod, onNode, onOther }: Handlers, notices: readonly Notice[], exam: Examination): void {
  for (const { pod, node, other } of notices) {
    if (pod) onPod?.(pod, exam);
    else if (node) onNode?.(node, exam);
    else if (other) onOther?.(other, exam);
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
  const notices: Notice[] = [];
  for (const change of changes) addNotices(notices, change, exam.state);
  // Rule by rule, so that in a list too each finds all that those before it have concluded.
  for (const handlers of HANDLERS) notify(handlers, notices, exam);
  return exam.updates;
}
