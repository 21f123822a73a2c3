import {
  type Change,
  evidenceOf,
  formatDuration,
  formatTime,
  listOf,
  nodeRef,
  shellWord,
} from '../../../kube/index.js';
import { citePods, MOST_CITED, podsNamed, quoted, sentences, workloadsAbove } from '../../words.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Lead, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

/** An ordinary deletion waits out the grace period of its pods, which is 30 s by default. */
const ORDINARY_DELETION_SECONDS = 30;

function draftOf(sinceMs: number, { thresholds }: Examination): Draft {
  const stages = rising({
    INFO: after(sinceMs, ORDINARY_DELETION_SECONDS + thresholds.blipSeconds),
    WARNING: after(sinceMs, thresholds.namespaceSeconds),
  });
  return { stages, facts: { sinceMs } };
}

function onOther({ model }: Change, exam: Examination): void {
  if (model.kind !== 'Namespace') return;
  const sinceMs = exam.state.get('Namespace', undefined, model.name)?.deletionDueMs;
  exam.settle('NAMESPACE_BLOCKED', model, sinceMs === undefined ? undefined : draftOf(sinceMs, exam));
}

function describe({ state, subject, facts, endMs }: Case): Description {
  const namespace = state.get('Namespace', undefined, subject.name);
  const pods = state.pods(subject.name);
  const others = [...state.list('PersistentVolumeClaim', subject.name), ...state.list('Service', subject.name)];
  const held = others.filter(({ finalizers }) => finalizers);
  const reports = (namespace?.obstacles ?? []).flatMap(({ message }) => (message ? quoted(message) : []));
  const remains = [...(pods.length > 0 ? [podsNamed(pods)] : []), ...held.map(({ kind, name }) => `${kind} ${name}`)];
  const listing = `kubectl api-resources --verbs=list --namespaced -o name | xargs -n 1 kubectl -n ${shellWord(subject.name)} get --show-kind --ignore-not-found`;
  return {
    summary: sentences(
      `Namespace ${subject.name} has been terminating for ${formatDuration(endMs - facts.sinceMs)}.`,
      remains.length > 0 && `It waits for ${listOf(remains)}.`,
      pods.length === 0 && reports.length > 0 && `Its controller reports: ${reports.join('; ')}.`,
    ),
    remedy: sentences(
      pods.length > 0
        ? 'Clear its pods, and the namespace goes by itself.'
        : `List what remains with \`${listing}\`, and look for a broken API with \`kubectl get apiservices\`.`,
      "Do not remove the namespace's own finalizer: that leaves its objects behind, unmanaged.",
    ),
    related: [...pods, ...held],
    affected: workloadsAbove(state, pods),
    evidence: [
      ...(namespace
        ? [evidenceOf(namespace, [`deletion was asked for at ${formatTime(facts.sinceMs)}`, ...reports].join('; '))]
        : []),
      ...citePods(pods, ({ nodeName }) => `still exists${nodeName ? `, on ${nodeName}` : ''}`),
    ],
    leads: pods.slice(0, MOST_CITED).flatMap((pod): Lead[] => [
      ['STUCK_TERMINATING', pod],
      ['STUCK_TERMINATING', nodeRef(pod.nodeName ?? '')],
    ]),
  };
}

export const namespaceBlocked: Rule = {
  kind: 'NAMESPACE_BLOCKED',
  title: (name) => `Blocked deletion of namespace ${name}`,
  fades: true,
  onOther,
  describe,
};
