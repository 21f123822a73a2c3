import { type Evidence, evidenceOf, formatDuration, isActive, isScalingDown } from '../../../kube/index.js';
import { isNodeBound } from '../../rules/concentration.js';
import { kubectl, workloadsAbove } from '../../words.js';
import type { NodeChange } from '../changes.js';
import type { Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

type FlapFacts = Facts & { readonly losses: number; readonly last: Evidence };

const KIND = 'NODE_FLAPPING';

function onNode({ ref, was, now }: NodeChange, exam: Examination): void {
  const { flapLosses, recurrenceSeconds } = exam.thresholds;
  if (!now || was?.uid !== now.uid) {
    exam.settle(KIND, ref, undefined);
    return;
  }
  // A node that is out of service may be rebooted as often as its keepers like.
  if (!was.ready || now.ready || now.cordoned || isScalingDown(now)) return;
  const { sinceMs = exam.nowMs, losses = 0 } = exam.held<FlapFacts>(KIND, ref)?.facts ?? {};
  exam.settle<FlapFacts>(KIND, ref, {
    stages: rising({ WARNING: losses + 1 >= flapLosses && exam.nowMs }),
    lapsesAtMs: after(exam.nowMs, recurrenceSeconds),
    facts: { sinceMs, losses: losses + 1, last: evidenceOf(now, 'stopped being ready once more') },
  });
}

function describe({ state, subject, facts: { losses, sinceMs, last } }: Case<FlapFacts>): Description {
  return {
    summary: `Node ${subject.name} keeps going away and coming back: it stopped being ready ${losses} times in ${formatDuration(last.timeMs - sinceMs)}. Each time its pods were taken out of their Services.`,
    remedy: `${kubectl('cordon', subject)} keeps new pods away. Then look at its network, its load and the log of its kubelet.`,
    affected: workloadsAbove(
      state,
      state.podsOn(subject.name).filter((pod) => isActive(pod) && !isNodeBound(pod)),
    ),
    evidence: [last],
  };
}

export const nodeFlapping: Rule<FlapFacts> = {
  kind: KIND,
  title: (name) => `The flapping of ${name}`,
  isEvent: true,
  effect: 'Pods on a node that keeps dropping out',
  onNode,
  describe,
};
