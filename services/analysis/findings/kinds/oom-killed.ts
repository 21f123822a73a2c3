import {
  type Change,
  type ClusterState,
  countOf,
  type Evidence,
  evidenceOf,
  formatBytes,
  formatTime,
  isFinished,
  listOf,
  nodeRef,
  type Pod,
  podsOf,
  qualifiedName,
  type Ref,
  replicaGroupOf,
  shellWord,
} from '../../../kube/index.js';
import { containerFaultOf, isCrashLooping, lastOomKill, type OomKill } from '../../health/container-faults.js';
import { happenedAtMs, isKernelOom, kernelOomsOn } from '../../health/node-doubt.js';
import { citePods, kubectl, plural, podsNamed, sentences, workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Finding } from '../finding.js';
import { isFatalKill, noteWarner, type Role, roleOf } from '../oom-roles.js';
import type { Case, Description, Lead, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

type OomFacts = Facts &
  Role & {
    readonly lastMs: number;
    /** The record that showed the last kill. A later status may have lost it. */
    readonly seen: Evidence;
    readonly container?: string;
    /** As the pod's status dates it, which tells one kill from the next. */
    readonly finishedAtMs?: number;
    readonly kills?: number;
    readonly repeats?: boolean;
  };

const CHILD_CAVEAT =
  'When the kernel kills a child process and the container lives on, its pod may show no trace of it: there may have been more kills.';
/** A pod's status and the node's Event tell of the same kill within this time. */
const SAME_KILL_MS = 30_000;

function memoryLimitOf({ spec }: Pod, container: string | undefined): number | undefined {
  return spec.containers.find(({ name }) => name === container)?.limits.memory ?? spec.podLimits?.memory;
}

function noteKernelKill(ref: Ref, atMs: number, seen: Evidence, exam: Examination): void {
  if (exam.state.covers('Node') && !exam.state.node(ref.name)) return;
  const previous = exam.held<OomFacts>('OOM_KILLED', ref)?.facts;
  if (previous && previous.lastMs > atMs) return;
  exam.settle<OomFacts>('OOM_KILLED', ref, {
    stages: rising({ WARNING: atMs }),
    lapsesAtMs: after(atMs, exam.thresholds.oomSeconds),
    facts: { sinceMs: previous?.sinceMs ?? atMs, lastMs: atMs, seen },
  });
}

function factsAfter(
  { container, atMs }: OomKill,
  { pod, listed }: PodChange,
  previous: OomFacts | undefined,
  exam: Examination,
): OomFacts {
  if (previous && previous.finishedAtMs === atMs) return previous;
  const lastMs = Math.min(atMs ?? pod.readyChangedAtMs ?? Infinity, exam.nowMs);
  return {
    sinceMs: previous?.sinceMs ?? lastMs,
    variant: pod.uid,
    lastMs,
    seen: evidenceOf(pod, `container ${container.name} ended with the reason OOMKilled`),
    container: container.name,
    finishedAtMs: atMs,
    kills: (previous?.kills ?? 0) + 1,
    repeats:
      previous !== undefined || (listed && !container.ready && container.restarts > 1 && isCrashLooping(container)),
  };
}

function podDraft(pod: Pod, facts: OomFacts, { thresholds }: Examination): Draft<OomFacts> {
  const quietMs = after(facts.lastMs, thresholds.oomSeconds);
  const isDown = containerFaultOf(pod)?.type === 'OOM';
  const stages = rising({ INFO: facts.lastMs, WARNING: facts.warns && facts.lastMs });
  return {
    stages: isFatalKill(pod) ? [...stages, { severity: 'INFO', dueMs: quietMs }] : stages,
    lapsesAtMs: isDown ? undefined : quietMs,
    facts,
  };
}

/** Settles the pod's finding and, if it now warns for its group, points those of its siblings at it. */
function recast(change: PodChange, facts: OomFacts, exam: Examination): void {
  const { pod } = change;
  const role = roleOf(change, facts, exam);
  exam.settle('OOM_KILLED', pod, podDraft(pod, { ...facts, ...role }, exam));
  if (!role.warns) return;
  noteWarner(change, exam);
  for (const sibling of change.siblings.list()) {
    const held = sibling.name === pod.name ? undefined : exam.held<OomFacts>('OOM_KILLED', sibling)?.facts;
    if (held) exam.settle('OOM_KILLED', sibling, podDraft(sibling, { ...held, warns: false, toldBy: pod.name }, exam));
  }
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, now } = change;
  const kill = now && lastOomKill(now);
  if (now && !kill && !now.containers.some(({ restarts }) => restarts > 0)) return;
  const held = exam.held<OomFacts>('OOM_KILLED', pod)?.facts;
  const previous = held?.variant === pod.uid ? held : undefined;
  const facts = kill ? factsAfter(kill, change, previous, exam) : previous;
  if (!facts) return;
  if (now && (facts !== previous || change.reannotated || change.flips(isFinished))) recast(change, facts, exam);
  else exam.settle('OOM_KILLED', pod, now && podDraft(now, facts, exam));
  // With no limit of its own it can only have been killed because the node ran out.
  if (facts !== previous && pod.nodeName !== undefined && memoryLimitOf(pod, facts.container) === undefined)
    noteKernelKill(nodeRef(pod.nodeName), facts.lastMs, facts.seen, exam);
}

function onOther({ model, type }: Change, exam: Examination): void {
  if (model.kind === 'Event' && type !== 'DELETED' && isKernelOom(model))
    noteKernelKill(nodeRef(model.about.name), happenedAtMs(model), evidenceOf(model, model.message), exam);
}

function onNode({ ref, now, healthChanged }: NodeChange, exam: Examination): void {
  const held = healthChanged ? exam.held<OomFacts>('OOM_KILLED', ref) : undefined;
  if (held) exam.settle('OOM_KILLED', ref, now && { ...held, stages: rising({ WARNING: held.facts.lastMs }) });
}

function describeNode({ state, subject, facts }: Case<OomFacts>): Description {
  const events = kernelOomsOn(state, subject.name).filter(
    (event) => happenedAtMs(event) >= facts.sinceMs - SAME_KILL_MS,
  );
  const processes = [...new Set(events.flatMap(({ message }) => /victim process: ([^,]+)/.exec(message)?.[1] ?? []))];
  const pods = state.podsOn(subject.name);
  const victims = pods.filter((pod) => {
    const { atMs = 0, container } = lastOomKill(pod) ?? {};
    const isAtEvent = events.some((event) => Math.abs(happenedAtMs(event) - atMs) <= SAME_KILL_MS);
    return atMs >= facts.sinceMs - SAME_KILL_MS / 3 && (isAtEvent || memoryLimitOf(pod, container?.name) === undefined);
  });
  const unasked = pods.filter((pod) => !isFinished(pod) && !pod.spec.requests.memory);
  const kills = Math.max(
    events.reduce((sum, { count }) => sum + count, 0),
    victims.length,
    1,
  );
  return {
    summary: sentences(
      `Node ${subject.name} ran out of memory: its kernel killed ${countOf(kills, 'process', 'processes')}${processes.length > 0 ? ` (${listOf(processes)})` : ''}, ${plural(kills, '', 'the last ')}at ${formatTime(facts.lastMs)}.`,
      unasked.length > 0 &&
        `${podsNamed(unasked)} there ${plural(unasked.length, 'requests', 'request')} no memory, so the scheduler does not count what they use.`,
    ),
    remedy: `${kubectl('cordon', subject)} keeps more pods away. Give its pods memory requests near what they use, which restarts them, and set the kubelet's evictionHard memory.available and its reserved memory high enough that it evicts before the kernel kills.`,
    related: victims,
    affected: workloadsAbove(state, victims.length > 0 ? victims : pods.filter((pod) => !isFinished(pod))),
    evidence: [
      facts.seen,
      ...events.slice(-5).map((event) => evidenceOf(event, event.message)),
      ...citePods(victims, () => 'shows a container that was OOMKilled'),
    ],
    caveats: [
      CHILD_CAVEAT,
      ...(events.length > 0
        ? []
        : ['No SystemOOM Event was seen: this is inferred from the kill of a container that has no memory limit.']),
    ],
  };
}

function fellowVictims(state: ClusterState, pod: Pod, sinceMs: number): Pod[] {
  const group = replicaGroupOf(state, pod);
  return (group ? podsOf(state, group) : []).filter(
    (each) =>
      each.name !== pod.name && (containerFaultOf(each)?.type === 'OOM' || (lastOomKill(each)?.atMs ?? 0) >= sinceMs),
  );
}

function describePod({ state, subject, facts }: Case<OomFacts>): Description {
  const { container, kills = 1, lastMs, seen, toldBy } = facts;
  const pod = state.pod(subject.namespace ?? '', subject.name);
  const killed = `Container ${container} of pod ${qualifiedName(subject)} was killed for memory ${kills > 1 ? `${kills} times, last ` : ''}at ${formatTime(lastMs)}`;
  if (!pod) return { summary: `${killed}.`, evidence: [seen] };
  const limit = memoryLimitOf(pod, container);
  const node = nodeRef(pod.nodeName ?? '');
  const isNodes =
    limit === undefined ||
    kernelOomsOn(state, node.name).some((event) => Math.abs(happenedAtMs(event) - lastMs) <= SAME_KILL_MS / 3);
  const isDown = containerFaultOf(pod)?.type === 'OOM';
  const logs = kubectl('logs', pod, `-c ${shellWord(container ?? '')}${isFinished(pod) ? '' : ' --previous'}`);
  const others = facts.warns ? fellowVictims(state, pod, facts.sinceMs) : [];
  const leads: Lead[] = toldBy ? [['OOM_KILLED', { kind: 'Pod', namespace: pod.namespace, name: toldBy }]] : [];
  const why = isNodes ? `, when node ${node.name} ran out of it` : `, at its limit of ${formatBytes(limit)}`;
  return {
    summary: sentences(
      `${killed}${why}.`,
      isDown ? (isFinished(pod) ? 'The pod has failed.' : 'It has not been ready since.') : 'It has restarted.',
      others.length > 0 &&
        `${countOf(others.length, 'other pod')} of its workload ${plural(others.length, 'was', 'were')} killed for memory too.`,
    ),
    remedy: isNodes
      ? 'Give it a memory request near what it uses, so that it is placed where there is room. That restarts it.'
      : `Raise its memory limit, which restarts it, or find what grows: ${logs}.`,
    related: others,
    affected: workloadsAbove(state, [pod]),
    evidence: [
      seen,
      ...(pod.sequence === seen.sequence ? [] : [evidenceOf(pod, isDown ? 'not ready since the kill' : 'restarted')]),
    ],
    caveats: [CHILD_CAVEAT],
    leads: isNodes ? [['OOM_KILLED', node], ...leads] : leads,
  };
}

function describe(held: Case<OomFacts>): Description {
  return held.subject.kind === 'Node' ? describeNode(held) : describePod(held);
}

function lesson({ subject, affected, causedBy }: Finding, names: string): string | undefined {
  if (subject.kind === 'Node')
    return `Set memory requests and limits on the pods of ${names}, and give its kubelet a memory.available eviction threshold and reserved memory, so that it evicts before the kernel kills.`;
  const whose = listOf(affected.map(qualifiedName)) || names;
  return causedBy ? undefined : `Size the memory limit of ${whose} from its measured peak, or find what grows.`;
}

export const oomKilled: Rule<OomFacts> = {
  kind: 'OOM_KILLED',
  title: (name, { kind }) => (kind === 'Node' ? `Memory exhaustion on ${name}` : `Out-of-memory kills in ${name}`),
  isSymptom: true,
  isEvent: true,
  effect: 'Containers killed for memory',
  lesson,
  onPod,
  onNode,
  onOther,
  describe,
};
