import { countOf, type Evidence, evidenceOf, nodeRef, type Pod, qualifiedName, type Ref } from '../../../kube/index.js';
import {
  cascadeOfPod,
  type Episode,
  type EvictionCascade,
  evictionCascades,
  siblingNodeOf,
} from '../../cascades/index.js';
import { type DisruptionCause, isPressure, type Signal, signalOfChange } from '../../disruptions/index.js';
import { citeChange, kubectl, sentences, workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Facts } from '../draft.js';
import type { Examination, Held } from '../examination.js';
import { quietAtMs } from '../recurrence.js';
import type { Case, Description, Rule } from '../rule.js';
import { rising } from '../stages.js';
import { isExpendable } from '../standing.js';

type CascadeFacts = Facts & {
  readonly disruption: DisruptionCause;
  /** Counted only as far as the severity depends on it. */
  readonly evictions: number;
  readonly underPressure: boolean;
  readonly first: Evidence;
};

/** Kept, unseen, for another node that a cascade has reached, so that the next eviction there needs no search. */
type ReachFacts = Facts & { readonly origin: string };

const KIND = 'EVICTION_CASCADE';
const RAISED_FOR: readonly DisruptionCause[] = [
  'MEMORY_PRESSURE',
  'DISK_PRESSURE',
  'PID_PRESSURE',
  'PREEMPTION',
  'NODE_LOST',
  'TAINT',
];

function mayBeRaised(signal: Signal | undefined, pod: Pod): signal is Signal {
  if (signal === 'PREEMPTION') return !isExpendable([pod]);
  return signal !== undefined && signal !== 'DELETED' && signal !== 'EVICTION_API' && signal !== 'OWN_LIMIT';
}

function settle(subject: Ref, facts: CascadeFacts, lapsesAtMs: number | undefined, exam: Examination): void {
  const { cascadeEvictions, preemptionEvictions } = exam.thresholds;
  const most = facts.underPressure ? cascadeEvictions : preemptionEvictions;
  // For a lost node, NODE_LOST is the warning.
  const isGrave = facts.evictions >= most && (facts.underPressure || facts.disruption !== 'NODE_LOST');
  const stages = rising({ INFO: exam.nowMs, WARNING: isGrave && exam.nowMs });
  exam.settle(KIND, subject, {
    stages,
    lapsesAtMs,
    facts: { ...facts, evictions: Math.min(facts.evictions, Math.max(cascadeEvictions, preemptionEvictions)) },
  });
}

function beganAt(nodeName: string, exam: Examination): Held<CascadeFacts> | undefined {
  const held = exam.held<CascadeFacts>(KIND, nodeRef(nodeName));
  return held && 'origin' in held.facts ? undefined : held;
}

function heldAt(nodeName: string | undefined, exam: Examination): Held<CascadeFacts> | undefined {
  if (nodeName === undefined) return undefined;
  return beganAt(exam.held<ReachFacts>(KIND, nodeRef(nodeName))?.facts.origin ?? nodeName, exam);
}

function onPod({ change, pod, was, listed }: PodChange, exam: Examination): void {
  const { nodeName } = pod;
  if (nodeName === undefined || !(pod.disruption || pod.reason)) return;
  const signal = signalOfChange(change);
  if (!mayBeRaised(signal, pod)) return;
  const atMs = exam.began(listed || !was, () => [pod.disruption?.sinceMs ?? pod.readyChangedAtMs ?? pod.createdAtMs]);
  const isGone = (name: string): boolean => exam.state.covers('Node') && !exam.state.node(name);
  if (isGone(nodeName) || quietAtMs(atMs, undefined, exam) <= exam.nowMs) return;
  const known = heldAt(nodeName, exam) ?? heldAt(siblingNodeOf(exam.history, { nodeName, uid: pod.uid }), exam);
  const cascade = known ? undefined : cascadeOfPod(exam.history, nodeName, pod.uid);
  // A replacement can bring pressure to its new node after a drain, and that is no longer the drain's doing.
  const isOrigin = ({ cause, nodeName }: Episode): boolean => RAISED_FOR.includes(cause) && !isGone(nodeName);
  const origin = cascade && (isOrigin(cascade.root) ? cascade.root : cascade.episodes.find(isOrigin));
  const subject = known?.subject ?? (origin && nodeRef(origin.nodeName));
  const previous = subject && beganAt(subject.name, exam);
  const disruption = previous?.facts.disruption ?? origin?.cause;
  if (!subject || !disruption) return;
  const {
    sinceMs = atMs,
    evictions = 0,
    underPressure = false,
    first = citeChange(change, `evicted from ${nodeName}`),
  } = previous?.facts ?? {};
  const facts = {
    sinceMs: Math.min(sinceMs, atMs),
    disruption,
    evictions: evictions + 1,
    underPressure: underPressure || isPressure(signal),
    first,
  };
  const lapsesAtMs = quietAtMs(atMs, previous?.lapsesAtMs, exam);
  settle(subject, facts, lapsesAtMs, exam);
  if (subject.name === nodeName) return;
  const reach: ReachFacts = { sinceMs: facts.sinceMs, origin: subject.name, variant: subject.name };
  exam.settle(KIND, nodeRef(nodeName), { stages: [], lapsesAtMs, facts: reach });
}

function onNode({ ref, now, healthChanged }: NodeChange, exam: Examination): void {
  const held = healthChanged ? beganAt(ref.name, exam) : undefined;
  if (held && now) settle(ref, held.facts, held.lapsesAtMs, exam);
  else if (held) exam.settle(KIND, ref, undefined);
}

function remedyFor(cause: DisruptionCause, node: Ref, culprit: Pod | undefined): string {
  const suspect = culprit ? qualifiedName(culprit) : 'whatever grows there';
  const cordon = `${kubectl('cordon', node)} keeps replacements from coming back meanwhile.`;
  switch (cause) {
    case 'MEMORY_PRESSURE':
      return `Give ${suspect} a memory limit and a request near its real use, so that it is killed alone next time. Give the victims requests that cover their use: the kubelet takes pods above their request first. Both restart the pods.`;
    case 'DISK_PRESSURE':
      return `Free disk on the node (logs, emptyDir volumes, images), and give ${suspect} an ephemeral-storage limit. ${cordon}`;
    case 'PID_PRESSURE':
      return `Find the pod that leaks processes, and set the kubelet's podPidsLimit. ${cordon}`;
    case 'PREEMPTION':
      return `Nothing, if these priorities are meant. Otherwise add capacity, or give ${culprit ? suspect : 'the preemptor'} a priority class with preemptionPolicy: Never, which makes it wait instead.`;
    case 'TAINT':
      return `${kubectl('describe node', node)} shows the NoExecute taint. Remove it if it was a mistake; the evicted pods do not come back by themselves.`;
    default:
      return 'Check that the replacements became ready. They will not move back when the node returns: `twin rebalance` plans that.';
  }
}

function describe({ history, state, subject, facts }: Case<CascadeFacts>): Description {
  const since = Math.max(facts.first.sequence - 1, history.start.sequence);
  const isOwn = ({ evictions }: EvictionCascade): boolean => evictions.some(({ timeMs }) => timeMs >= facts.sinceMs);
  const wasWatched = facts.first.sequence > history.start.sequence && !history.change(facts.first.sequence)?.listed;
  const cascades = evictionCascades(history, {
    since: wasWatched ? since : undefined,
    node: subject.name,
    causes: RAISED_FOR,
  }).filter(isOwn);
  const weight = ({ cause, evictions }: EvictionCascade): number => evictions.length * (isPressure(cause) ? 1000 : 1);
  const [main] = cascades.toSorted((a, b) => weight(b) - weight(a));
  const victims = cascades.flatMap(({ evictions }) => evictions.map(({ pod }) => pod));
  const cause = main && RAISED_FOR.includes(main.cause) ? main.cause : facts.disruption;
  const node = state.node(subject.name);
  return {
    summary: sentences(
      main?.summary ?? `Pods were evicted from node ${subject.name}. The details are older than the retained history.`,
      cascades.length > 1 &&
        `It keeps happening: ${countOf(cascades.length, 'cascade')} there have evicted ${countOf(victims.length, 'pod')} in all.`,
    ),
    remedy: remedyFor(cause, subject, main?.culprit),
    related: [...victims, ...(main?.culprit ? [main.culprit] : [])],
    affected: workloadsAbove(state, victims),
    evidence: main?.evidence ?? [facts.first, ...(node ? [evidenceOf(node, 'the node where it began')] : [])],
    caveats: main?.caveats,
    leads: cause === 'NODE_LOST' ? [['NODE_LOST', subject]] : [],
  };
}

export const evictionCascade: Rule<CascadeFacts> = {
  kind: KIND,
  title: (name) => `Evictions from ${name}`,
  isEvent: true,
  followsLoss: true,
  onPod,
  onNode,
  describe,
};
