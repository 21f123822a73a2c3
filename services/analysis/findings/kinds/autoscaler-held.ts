import { type Change, ownerRef } from '../../../kube/index.js';
import { workloadOfGroup } from '../../words.js';
import { diagnosed } from '../diagnosed.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

const KIND = 'AUTOSCALER_HELD';

function onOther({ model, listed }: Change, exam: Examination): void {
  if (model.kind !== 'HorizontalPodAutoscaler') return;
  const hindrance = exam.state.get(model.kind, model.namespace, model.name)?.hindrance;
  const isHeld = hindrance !== undefined && hindrance.reason !== 'ScalingDisabled';
  const sinceMs = exam.held(KIND, model)?.facts.sinceMs ?? exam.began(listed, () => [hindrance?.sinceMs]);
  // New pods have no metrics for a minute or two.
  exam.settle(
    KIND,
    model,
    isHeld
      ? { stages: rising({ INFO: after(sinceMs, exam.thresholds.degradedSeconds) }), facts: { sinceMs } }
      : undefined,
  );
}

function describe(held: Case): Description {
  const { state, subject } = held;
  const target = state.get('HorizontalPodAutoscaler', subject.namespace, subject.name)?.target;
  return { ...diagnosed(held), affected: target ? [workloadOfGroup(state, ownerRef(target, subject.namespace))] : [] };
}

export const autoscalerHeld: Rule = {
  kind: KIND,
  title: (name) => `Autoscaler ${name} unable to scale`,
  fades: true,
  onOther,
  describe,
};
