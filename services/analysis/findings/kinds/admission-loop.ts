import {
  type Change,
  type ClusterState,
  countOf,
  type Evidence,
  evidenceOf,
  formatDuration,
  keyOf,
  listOf,
  nodeRef,
  ownerRef,
  podsOf,
  type Ref,
  shellWord,
  tolerates,
} from '../../../kube/index.js';
import { isRejected, isRejection, rejectionMarks } from '../../disruptions/index.js';
import { citeChange, kubectlOn, quoted, sentences, titleOf, workloadOfGroup } from '../../words.js';
import type { PodChange } from '../changes.js';
import type { Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import { quietAtMs } from '../recurrence.js';
import type { Case, Description, Rule } from '../rule.js';
import { rising } from '../stages.js';
import { groupResizedBy } from '../standing.js';

type Driver = 'PIN' | 'DAEMON' | 'TOLERATION' | 'LATE_TAINT' | 'DISAGREEMENT';

type LoopFacts = Facts & {
  /** Counted only up to the threshold. */
  readonly rejections: number;
  readonly driver: Driver;
  readonly nodeName: string;
  readonly first: Evidence;
};

const KIND = 'ADMISSION_LOOP';

/** Why new pods keep landing on a node that refuses them. */
function driverOf(state: ClusterState, { pod, was }: PodChange): Driver {
  const template = pod.owner && state.controller(ownerRef(pod.owner, pod.namespace))?.template;
  if (template ? template.nodeName : was?.nodeName && was.scheduledAtMs === undefined) return 'PIN';
  if (pod.owner?.kind === 'DaemonSet') return 'DAEMON';
  const resource = /\b(Memory|Disk|PID)Pressure/.exec(pod.message ?? '')?.[1];
  if (!resource) return 'DISAGREEMENT';
  const taint = { key: `node.kubernetes.io/${resource.toLowerCase()}-pressure`, effect: 'NoSchedule' };
  return pod.spec.tolerations?.some((toleration) => tolerates(toleration, taint)) ? 'TOLERATION' : 'LATE_TAINT';
}

function settle(group: Ref, facts: LoopFacts, lapsesAtMs: number | undefined, exam: Examination): void {
  const stages = rising({ WARNING: facts.rejections >= exam.thresholds.admissionRejections && exam.nowMs });
  exam.settle(KIND, group, { stages, lapsesAtMs, facts });
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, listed } = change;
  // After a reboot a kubelet may also turn away pods that it was running. Each is turned away once.
  if (pod.phase !== 'Failed' || !isRejection(change.change) || was?.phase === 'Running') return;
  const { group } = change;
  if (!group || pod.nodeName === undefined) return;
  const atMs = exam.began(listed || !was, () => [pod.createdAtMs]);
  if (quietAtMs(atMs, undefined, exam) <= exam.nowMs) return;
  const previous = exam.held<LoopFacts>(KIND, group);
  const facts = previous?.facts ?? {
    sinceMs: atMs,
    rejections: 0,
    driver: driverOf(exam.state, change),
    nodeName: pod.nodeName,
    first: citeChange(change.change, `the first rejection: ${quoted(pod.message ?? pod.reason ?? '')}`),
  };
  const rejections = Math.min(facts.rejections + 1, exam.thresholds.admissionRejections);
  settle(
    group,
    { ...facts, sinceMs: Math.min(facts.sinceMs, atMs), rejections },
    quietAtMs(atMs, previous?.lapsesAtMs, exam),
    exam,
  );
}

function onOther(change: Change, exam: Examination): void {
  const group = groupResizedBy(change, exam.state);
  const held = group && exam.held<LoopFacts>(KIND, group);
  if (!group || !held) return;
  if (exam.state.controller(group)?.desired) settle(group, held.facts, held.lapsesAtMs, exam);
  else if (change.model.kind === group.kind) exam.settle(KIND, group, undefined);
}

function explanation({ driver, nodeName }: LoopFacts, group: Ref): [why: string, remedy: string] {
  const pause = `${kubectlOn('scale', group, '--replicas=0')} stops the loop, and the workload with it.`;
  switch (driver) {
    case 'PIN':
      return [
        `Its template is pinned to ${nodeName} by spec.nodeName, which bypasses the scheduler and its taints.`,
        `Replace nodeName with a nodeSelector, so that its pods wait instead. Until then ${pause}`,
      ];
    case 'DAEMON':
      return [
        'A DaemonSet is pinned to each node, and tolerates its pressure taints.',
        'Relieve the node. If these pods must run under pressure, give them the priority class system-node-critical.',
      ];
    case 'TOLERATION':
      return [
        'It has a toleration for the pressure taint, so the scheduler keeps sending its pods there.',
        `Narrow its tolerations, so that its pods go elsewhere or wait. Until then ${pause}`,
      ];
    case 'LATE_TAINT':
      return [
        'The pressure taint arrived late: until it did, the scheduler kept sending its pods there.',
        'It stops by itself once the node is tainted. Deal with the pressure on the node.',
      ];
    case 'DISAGREEMENT':
      return [
        'The scheduler sees room for its pods that the kubelet does not.',
        `\`kubectl cordon ${shellWord(nodeName)}\` sends them elsewhere while you check the node's device plugins, labels and resource managers.`,
      ];
  }
}

function describe({ history, state, subject, facts }: Case<LoopFacts>): Description {
  const marks = rejectionMarks(history, undefined, { after: facts.first.sequence - 1 }).filter(
    ({ data }) => data.group === keyOf(subject),
  );
  const leftOver = podsOf(state, subject).filter(isRejected);
  const last = marks.at(-1);
  const lastChange = last && history.change(last.sequence);
  const nodeNames = [...new Set([facts.nodeName, ...marks.map(({ key }) => key)])];
  const spanMs = marks.reduce((latest, { data }) => Math.max(latest, data.atMs), facts.sinceMs) - facts.sinceMs;
  const message = (last?.data.message ?? leftOver[0]?.message)?.replace(/^Pod was rejected: /, '');
  const [why, remedy] = explanation(facts, subject);
  const sweep = `kubectl -n ${shellWord(subject.namespace ?? '')} delete pods --field-selector=status.phase=Failed`;
  return {
    summary: sentences(
      `${titleOf(subject)} keeps creating pods that the kubelet of ${listOf(nodeNames)} rejects: ${Math.max(marks.length, facts.rejections)}${spanMs >= 1000 ? ` in ${formatDuration(spanMs)}` : ' so far'}${message ? ` (${quoted(message)})` : ''}.`,
      why,
    ),
    remedy: sentences(
      remedy,
      leftOver.length > 0 &&
        `\`${sweep}\` clears the ${countOf(leftOver.length, 'rejected pod')}, along with every other failed pod in the namespace and its logs.`,
    ),
    related: nodeNames.map(nodeRef),
    affected: [workloadOfGroup(state, subject)],
    evidence: [
      facts.first,
      ...(lastChange
        ? [citeChange(lastChange, 'the latest rejection')]
        : leftOver.slice(0, 1).map((pod) => evidenceOf(pod, 'rejected'))),
    ],
    leads: [['EVICTION_CASCADE', nodeRef(facts.nodeName)]],
  };
}

export const admissionLoop: Rule<LoopFacts> = {
  kind: KIND,
  title: (name) => `A loop of rejected pods of ${name}`,
  isEvent: true,
  followsLoss: true,
  effect: 'New pods rejected by the kubelet',
  lesson: (_, names) =>
    `Let the scheduler keep ${names} away from a node under pressure: no spec.nodeName, and no toleration of pressure taints.`,
  onPod,
  onOther,
  describe,
};
