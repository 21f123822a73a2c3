import { compareText } from '../../kube/index.js';
import { type Decision, rejectionOf } from './cycle.js';
import { type Allowance, type Preemption, preempt } from './preemption.js';

export interface Failure {
  /** As in the pod's PodScheduled condition. */
  readonly message: string;
  readonly preemption?: Preemption;
}

function histogram(reasonsByNode: readonly (readonly string[])[]): string {
  const nodesByList = new Map<readonly string[], number>();
  for (const reasons of reasonsByNode) nodesByList.set(reasons, (nodesByList.get(reasons) ?? 0) + 1);
  const nodesByReason = new Map<string, number>();
  for (const [reasons, nodes] of nodesByList)
    for (const reason of reasons) nodesByReason.set(reason, (nodesByReason.get(reason) ?? 0) + nodes);
  return [...nodesByReason]
    .map(([reason, nodes]) => `${nodes} ${reason}`)
    .sort(compareText)
    .join(', ');
}

/** What the scheduler does and says about a pod that fits nowhere. */
export function failureOf(decision: Decision, allowance: Allowance): Failure {
  const { snapshot, profile } = decision.attempt;
  if (snapshot.nodes.length === 0) return { message: 'no nodes available to schedule pods' };
  const opening = `0/${snapshot.nodes.length} nodes are available:`;
  const rejections = snapshot.nodes.map((_, node) => rejectionOf(decision.filters, node));
  const outright = rejections.find((rejection) => rejection?.outright);
  // "not found" is the error of a later step that the scheduler never prepared.
  if (outright) return { message: `${opening} ${outright.reasons[0]}. not found` };
  const message = `${opening} ${histogram(rejections.map((rejection) => rejection?.reasons ?? []))}.`;
  const withClaims = `${message} no new claims to deallocate`;
  if (profile.filtersOff.includes('DefaultPreemption')) return { message: withClaims };
  const outcome = preempt(decision, allowance);
  if ('preemption' in outcome) return { message, preemption: outcome.preemption };
  const why = 'ineligible' in outcome ? outcome.ineligible : `${opening} ${histogram(outcome.reasonsByNode)}.`;
  return { message: `${withClaims}, preemption: ${why}` };
}
