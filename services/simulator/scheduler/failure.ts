// Upstream: `FitError`, pkg/scheduler/framework/types.go.
import type { Choice } from './cycle.js';
import { rejectionOf } from './plugin.js';
import { type Allowance, type Preemption, preempt } from './preemption.js';
import { Tally } from './tally.js';

export interface Failure {
  /** As in the pod's PodScheduled condition. */
  readonly message: string;
  readonly preemption?: Preemption;
}

/** What the scheduler does and says about a pod that fits nowhere. */
export function failureOf(choice: Choice, allowance: Allowance): Failure {
  const { snapshot, profile } = choice.attempt;
  if (snapshot.nodes.length === 0) return { message: 'no nodes available to schedule pods' };
  const opening = `0/${snapshot.nodes.length} nodes are available:`;
  const tally = new Tally();
  const preemptable: number[] = [];
  for (let node = 0; node < snapshot.nodes.length; node++) {
    const rejection = rejectionOf(choice.filters, node);
    // "not found" is the error of a later step that the scheduler never prepared.
    if (rejection?.outright) return { message: `${opening} ${rejection.reasons[0]}. not found` };
    if (rejection?.preemptable) preemptable.push(node);
    if (rejection) tally.add(rejection.reasons);
  }
  const message = `${opening} ${tally}.`;
  const withClaims = `${message} no new claims to deallocate`;
  if (profile.filtersOff.includes('DefaultPreemption')) return { message: withClaims };
  const outcome = preempt(choice, preemptable, allowance);
  if ('preemption' in outcome) return { message, preemption: outcome.preemption };
  const why = 'ineligible' in outcome ? outcome.ineligible : `${opening} ${outcome.tally}.`;
  return { message: `${withClaims}, preemption: ${why}` };
}
