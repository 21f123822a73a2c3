import { DAY_MS, isoOf, listOf, qualifiedName, type Ref, uniqueRefs } from '../../kube/index.js';
import type { Finding, FindingKind } from '../findings/index.js';

const TITLES: Readonly<Record<FindingKind, (subject: string) => string>> = {
  BLIND: () => 'The twin received no changes',
  NODE_LOST: (node) => `The loss of ${node}`,
  NODE_OVERLOADED: (node) => `Overload on ${node}`,
  OOM_KILLED: (subject) => `Out-of-memory kills in ${subject}`,
  EVICTION_CASCADE: (node) => `Evictions from ${node}`,
  STALE_RUNNING: (node) => `Doubtful pods shown as Running on ${node}`,
  ADMISSION_LOOP: (workload) => `A loop of rejected pods of ${workload}`,
  STUCK_TERMINATING: (subject) => `Pod ${subject} stuck terminating`,
  NOT_REPLACED: (pod) => `No replacement for ${pod}`,
  NAMESPACE_BLOCKED: (namespace) => `Blocked deletion of namespace ${namespace}`,
  ANTI_AFFINITY_VIOLATED: (node) => `Broken anti-affinity on ${node}`,
  SPREAD_VIOLATED: (workload) => `A broken spread constraint of ${workload}`,
  CONCENTRATED: (subject) => `Pods of ${subject} piled up in one place`,
  UNSCHEDULABLE: (subject) => `No node for pods of ${subject}`,
  DEGRADED: (workload) => `Too few ready pods of ${workload}`,
  OUTAGE: (workload) => `An outage of ${workload}`,
  IMBALANCED: (node) => `Uneven load, worst on ${node}`,
  DRAIN_BLOCKED: (budget) => `Budget ${budget} blocks every drain`,
};

export function findingTitle({ kind, subject }: Finding): string {
  const name = qualifiedName(subject);
  if (subject.kind === 'Node' && kind === 'OOM_KILLED') return `Memory exhaustion on ${name}`;
  if (subject.kind === 'Node' && kind === 'STUCK_TERMINATING') return `Pods stuck terminating on ${name}`;
  return TITLES[kind](name);
}

/** `shop/a, shop/b and 3 more`. */
export function namesOf(refs: Iterable<Ref>, most?: number): string {
  return listOf(uniqueRefs(refs).map(qualifiedName), most);
}

/** Spells the times of a document about this stretch: without the date if it lies within one day. */
export function clockFor(fromMs: number, toMs: number): (timeMs: number) => string {
  return (timeMs) => {
    const stamp = isoOf(timeMs);
    const days = new Set([fromMs, timeMs, toMs].map((each) => Math.floor(each / DAY_MS)));
    return days.size === 1 ? stamp.slice(11, 19) : stamp.slice(0, 19).replace('T', ' ');
  };
}
