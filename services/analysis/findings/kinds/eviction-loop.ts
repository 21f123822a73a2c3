import { type Change, type Evidence, formatDuration, listOf, nodeRef, type Pod } from '../../../kube/index.js';
import { isLeavingService } from '../../diagnosis/drain-holds.js';
import { departureOf, signalOfChange } from '../../disruptions/index.js';
import { isBatch } from '../../rules/concentration.js';
import { citeChange, sentences, titleOf, workloadOfGroup } from '../../words.js';
import type { PodChange } from '../changes.js';
import type { Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { isExpendable } from '../standing.js';

type LoopFacts = Facts & {
  /** Each round evicts a pod that was made after the round before, so one pass over all replicas is one round. */
  readonly rounds: number;
  /** Those of them that were no drain. */
  readonly unplanned: number;
  readonly nodeNames: readonly string[];
  readonly last: Evidence;
};

const KIND = 'EVICTION_LOOP';
const MOST_NODES_KEPT = 4;
/** Creations are dated in whole seconds. */
const DATING_SLACK_MS = 1000;

function onPod(change: PodChange, exam: Examination): void {
  const { pod, listed } = change;
  const signal = change.left && !listed ? signalOfChange(change.change) : undefined;
  if (!signal || signal === 'DELETED' || isBatch(pod) || isExpendable([pod]) || !change.group) return;
  const { evictionRounds, recurrenceSeconds } = exam.thresholds;
  const previous = exam.held<LoopFacts>(KIND, change.group)?.facts;
  if (previous && (pod.createdAtMs ?? 0) + DATING_SLACK_MS < previous.last.timeMs) return;
  const node = exam.state.node(pod.nodeName);
  const facts: LoopFacts = {
    sinceMs: previous?.sinceMs ?? exam.nowMs,
    rounds: (previous?.rounds ?? 0) + 1,
    unplanned: (previous?.unplanned ?? 0) + Number(!node || !isLeavingService(node)),
    nodeNames: [...new Set([...(previous?.nodeNames ?? []), pod.nodeName ?? ''])].slice(-MOST_NODES_KEPT),
    last: citeChange(change.change, 'the latest eviction'),
  };
  // An upgrade of the nodes may well move a pod to the node that is drained next.
  const stages = rising({
    INFO: facts.rounds >= 2 * evictionRounds && exam.nowMs,
    WARNING: facts.unplanned >= evictionRounds && exam.nowMs,
  });
  exam.settle(KIND, change.group, { stages, lapsesAtMs: after(exam.nowMs, recurrenceSeconds), facts });
}

function describe({ history, state, subject, facts }: Case<LoopFacts>): Description {
  const { rounds, nodeNames, last, sinceMs } = facts;
  const change = history.change(last.sequence) as Change<Pod> | undefined;
  const departure = change && departureOf(history, change);
  const [only] = nodeNames.length === 1 ? nodeNames : [];
  return {
    summary: sentences(
      `${titleOf(subject)} is evicted again and again: ${rounds} evictions in ${formatDuration(last.timeMs - sinceMs)}, ${only ? `each replacement back on ${only}` : `from ${listOf(nodeNames)}`}.`,
      departure && `The last pod was ${departure.summary}.`,
    ),
    remedy:
      departure?.cause === 'EVICTION_API'
        ? 'Find what asks for the evictions, often a descheduler or a vertical autoscaler, and make its rules and those of the scheduler agree.'
        : 'Give its pods requests near what they use, or a higher priority, or keep them off those nodes.',
    related: nodeNames.map(nodeRef),
    affected: [workloadOfGroup(state, subject)],
    evidence: [last],
    leads: nodeNames.map((name) => ['EVICTION_CASCADE', nodeRef(name)]),
  };
}

export const evictionLoop: Rule<LoopFacts> = {
  kind: KIND,
  title: (name) => `Repeated evictions of ${name}`,
  isSymptom: true,
  isEvent: true,
  followsLoss: true,
  effect: 'Evicted again and again',
  onPod,
  describe,
};
