import { diagnose, diagnosesIn, findingsAbout, findSubject } from '../../../analysis/index.js';
import { podsOf, type Ref, workloadOf } from '../../../kube/index.js';
import { type RecordedView, sequenceSince } from '../../view.js';
import type { Resolvers } from '../generated/schema.js';
import { keptPage } from '../paging.js';
import { workloadIn } from '../subjects.js';

function workloadBehind({ history, state }: RecordedView, subject: Ref): Ref | undefined {
  if (subject.kind !== 'Pod')
    return state.controller(subject) || podsOf(state, subject).length > 0 ? subject : undefined;
  const pod = history.lastSeen({ ...subject, kind: 'Pod' })?.model;
  return pod && workloadOf(state, pod);
}

export const resolvers: Resolvers = {
  Cluster: {
    diagnosis: (view, { kind, namespace, name }) => ({
      view,
      diagnosis: diagnose(view.history, findSubject(view.history, kind, namespace, name), view.nowMs),
    }),
    diagnoses: (asked, { namespace, verdicts, ...paging }) =>
      keptPage(
        asked,
        { field: 'diagnoses', namespace, verdicts, ...paging },
        ({ history, nowMs }) =>
          diagnosesIn(history, namespace, nowMs).filter(({ verdict }) => verdicts?.includes(verdict) ?? true),
        (view, diagnosis) => ({ view, diagnosis }),
      ),
  },
  Diagnosis: {
    subject: ({ diagnosis }) => diagnosis.subject,
    verdict: ({ diagnosis }) => diagnosis.verdict,
    summary: ({ diagnosis }) => diagnosis.summary,
    since: ({ diagnosis }) => diagnosis.sinceMs,
    chain: ({ diagnosis }) => diagnosis.chain,
    suspects: ({ diagnosis }) => diagnosis.suspects,
    recentEdits: ({ diagnosis }) => diagnosis.recentEdits,
    remedy: ({ diagnosis }) => diagnosis.remedy,
    checked: ({ diagnosis }) => diagnosis.checked,
    caveats: ({ diagnosis }) => diagnosis.caveats,
    findings: ({ view, diagnosis }, { since }) =>
      since
        ? findingsAbout(view.history, diagnosis, { since: sequenceSince(view, since) ?? 0, wallClockMs: view.nowMs })
        : diagnosis.findings,
    workload: ({ view, diagnosis }) => {
      const workload = workloadBehind(view, diagnosis.subject);
      return workload && workloadIn(view, workload);
    },
  },
};
