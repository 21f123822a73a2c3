import { groupBy } from '../../kube/index.js';
import type { Finding, FindingKind } from '../findings/index.js';
import type { FactorFinder } from './factor.js';
import { namesOf } from './labels.js';
import { isBeside } from './stories.js';

type Lesson = (finding: Finding, name: string) => string | undefined;

const REBALANCE = '`twin rebalance`';

function antiAffinityLesson({ cause }: Finding): string {
  if (cause === 'SCHEDULER_IGNORED_RULE')
    return "Enable the InterPodAffinity plugin in the scheduler's profile: without it, no anti-affinity rule in the cluster is enforced.";
  if (cause === 'BYPASSED_SCHEDULER')
    return 'Place pods with a nodeSelector, not with spec.nodeName, which bypasses the scheduler and its rules.';
  return cause === 'DRIFT'
    ? 'Change labels in the pod template, not on running pods or their nodes: anti-affinity is checked only when a pod is scheduled.'
    : 'Alert on broken anti-affinity: Kubernetes checks it only when a pod is scheduled.';
}

function stuckLesson({ cause }: Finding): string | undefined {
  if (cause === 'FINALIZER')
    return 'Keep the controller that owns a finalizer running and watched, and remove its finalizers before uninstalling it.';
  return cause === 'NODE_UNREACHABLE'
    ? 'Fence dead nodes automatically: once a machine is known to be off, deleting its node or tainting it node.kubernetes.io/out-of-service releases its pods.'
    : undefined;
}

/** What keeps a kind of finding from arising. What ends one that has arisen is its remedy. */
const LESSONS: Partial<Record<FindingKind, Lesson>> = {
  OOM_KILLED: ({ subject, affected, causedBy }, name) => {
    if (subject.kind === 'Node')
      return `Set memory requests and limits on the pods of ${name}, and give its kubelet a memory.available eviction threshold and reserved memory, so that it evicts before the kernel kills.`;
    return causedBy
      ? undefined
      : `Size the memory limit of ${namesOf(affected) || name} from its measured peak, or find what grows.`;
  },
  NODE_OVERLOADED: () =>
    'Request what pods really use: the scheduler fills a node by requests, and does not see usage.',
  ADMISSION_LOOP: (_, name) =>
    `Let the scheduler keep ${name} away from a node under pressure: no spec.nodeName, and no toleration of pressure taints.`,
  STUCK_TERMINATING: stuckLesson,
  NOT_REPLACED: ({ cause }, name) =>
    cause === 'NO_CONTROLLER' ? `Run ${name} under a Job or a Deployment: nothing replaces a bare pod.` : undefined,
  ANTI_AFFINITY_VIOLATED: antiAffinityLesson,
  SPREAD_VIOLATED: (_, name) =>
    `Run ${REBALANCE} once a zone or a node is back, and after scaling down: nothing in Kubernetes restores the spread of ${name}.`,
  CONCENTRATED: ({ subject }, name) =>
    subject.kind === 'Namespace'
      ? `Run ${REBALANCE} after drains and after adding nodes.`
      : `Give ${name} a topology spread constraint on kubernetes.io/hostname, and run ${REBALANCE} when its pods have piled up.`,
  IMBALANCED: () => `Run ${REBALANCE} after adding a node: running pods do not move to it by themselves.`,
  DRAIN_BLOCKED: (_, name) => `Let the budget ${name} allow at least one eviction when all its pods are ready.`,
};

/** Cascades and outages say all that these would. */
const RESTATED: readonly FindingKind[] = ['OUTAGE', 'EVICTION_CASCADE', 'NODE_LOST', 'STALE_RUNNING', 'CONCENTRATED'];
const MOST_CONSEQUENCES = 6;

export const findingFactors: FactorFinder = (_, story) => {
  const { findings, origins, cascades, outages } = story;
  const isRestated = ({ kind, causedBy }: Finding): boolean =>
    (RESTATED.includes(kind) && cascades.length + outages.length > 0) ||
    (kind === 'OOM_KILLED' && causedBy?.kind === kind);
  const telling = findings.filter((each) => !isBeside(story, each));
  const consequences = telling.filter(
    (each) => !origins.includes(each) && !isRestated(each) && each.kind !== 'NODE_OVERLOADED',
  );
  // A cascade's own factors say more exactly what filled the node.
  const teaching = telling.filter(({ kind }) => kind !== 'NODE_OVERLOADED' || cascades.length === 0);
  const alike = groupBy(teaching, ({ kind, cause, subject }) => `${kind} ${cause} ${subject.kind}`);
  const full = findings.filter((each) => each.kind === 'NODE_OVERLOADED' && isBeside(story, each));
  return [
    {
      cause:
        full.length > 1
          ? `${namesOf(full.map(({ subject }) => subject))} were all nearly full by requests.`
          : undefined,
    },
    ...consequences.slice(0, MOST_CONSEQUENCES).map(({ summary }) => ({ worse: summary })),
    ...[...alike.values()].map((same) => ({
      prevention: LESSONS[same[0].kind]?.(same[0], namesOf(same.map(({ subject }) => subject))),
    })),
  ];
};
