import { formatBytes, type Pod } from '../../kube/index.js';
import { kubectl, sentences } from './words.js';

/** Likeliest first: most messages also count nodes that were never meant for the pod. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [
    /PersistentVolume|volume node affinity/i,
    'Check that its claims are bound, and that a node is left where its volumes are.',
  ],
  [/anti-affinity|topology spread|free ports/, 'Its own rules need another node or zone: add one, or loosen them.'],
  [/were unschedulable/, 'Uncordon the nodes that are back in service.'],
  [
    /taint/,
    'See whether the nodes that it should use are down or under pressure, or have a taint that it must tolerate.',
  ],
  [/node affinity\/selector|node selector/, 'Compare its node selection with the labels of the nodes.'],
];

/** The scheduler's message, without its account of why preemption would not help. */
export function schedulerVerdict({ unscheduled }: Pod): string | undefined {
  return unscheduled?.message?.split(/\. (?:no new claims|preemption:)/)[0];
}

function roomAdvice(pod: Pod, verdict: string): string | undefined {
  const lacking = /Insufficient ([\w./-]*\w)/.exec(verdict)?.[1];
  if (!lacking)
    return verdict.includes('Too many pods')
      ? 'Add a node: those that it may use hold all the pods they can.'
      : undefined;
  const amount = pod.spec.requests[lacking] ?? 0;
  const request =
    lacking === 'cpu'
      ? `${amount}m`
      : lacking === 'memory' || lacking === 'ephemeral-storage'
        ? formatBytes(amount)
        : amount;
  return `Add a node with free ${lacking}, or lower its request of ${request}. If an autoscaler should have added one, read its events.`;
}

export function schedulingAdvice(pod: Pod): string {
  const verdict = schedulerVerdict(pod) ?? '';
  const hint = roomAdvice(pod, verdict) ?? HINTS.find(([pattern]) => pattern.test(verdict))?.[1];
  return sentences(hint, `${kubectl('describe pod', pod)} has the scheduler's attempts.`);
}
