import { type Budget, countOf, formatSelector } from '../../../kube/index.js';
import { budgetStanding, describeBudgetRule, podsUnderBudget } from '../../../simulator/index.js';
import { titleOf } from '../../words.js';
import { type Assessment, assessed, worstFirst } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { workloadsSelected } from '../selection.js';

export function assessBudget(budget: Budget, inquiry: Inquiry): Assessment {
  const { state } = inquiry;
  const { selector = [], namespace = '' } = budget;
  const title = `${titleOf(budget)} (${describeBudgetRule(budget)})`;
  const pods = podsUnderBudget(state, budget);
  if (pods.length === 0)
    return assessed(
      budget,
      state.covers('Pod') ? 'IDLE' : 'UNKNOWN',
      `${title} selects ${formatSelector(selector)}, which no pod in the record has`,
    );
  const { currentHealthy, desiredHealthy, disruptionsAllowed } = budgetStanding(state, budget);
  const says = `${title} has ${currentHealthy} ready of the ${desiredHealthy} that it needs, and allows ${countOf(disruptionsAllowed, 'eviction')}`;
  const checked = ['the readiness of its pods'];
  const [worst] =
    disruptionsAllowed > 0
      ? []
      : workloadsSelected(state, namespace, selector)
          .map((ref) => inquiry.assess(ref))
          .sort(worstFirst);
  if (worst && ['FAILING', 'CHANGING'].includes(worst.verdict))
    return assessed(budget, worst.verdict, says, { cause: worst, checked });
  return assessed(budget, currentHealthy < desiredHealthy ? 'FAILING' : 'HEALTHY', says, {
    concerns: [{ subject: budget, tie: 'TOUCHES', reason: 'It set what the budget needs.' }],
    remedy: 'Add replicas, or lower what the budget needs.',
    checked,
  });
}
