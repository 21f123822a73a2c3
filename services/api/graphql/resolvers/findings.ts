import {
  diagnosePod,
  type Finding,
  findingById,
  findingsAt,
  findingsOfWorkload,
  type PodJudgement,
  podStatus,
} from '../../../analysis/index.js';
import { sequenceSince, type View } from '../../view.js';
import { findingSteps } from '../finding-feed.js';
import { follow } from '../follow.js';
import type { At, Resolvers } from '../generated/schema.js';
import { keptPage } from '../paging.js';
import type { PodParent } from '../parents/core.js';
import { viewWhereSeen } from '../subjects.js';

/** Without `since` only open findings are meant; with one before the log, all that it holds. */
function sinceOf(view: View, since: At | undefined): number | undefined {
  return since && (sequenceSince(view, since) ?? 0);
}

function diagnosisOf(parent: PodParent): PodJudgement {
  const { state, history } = viewWhereSeen(parent);
  return diagnosePod(state, parent.pod, history);
}

export const resolvers: Resolvers = {
  Cluster: {
    findings: (asked, { since, first, after, ...filter }, context) =>
      keptPage(
        asked,
        { field: 'findings', first, after, since, ...filter },
        (view) =>
          findingsAt(view.history, {
            ...filter,
            near: context.namespacesOf(view),
            since: sinceOf(view, since),
            wallClockMs: view.nowMs,
          }),
        (_view, finding) => finding,
      ),
    finding: ({ history, nowMs }, { id }) => findingById(history, id, nowMs),
  },
  Workload: {
    findings: ({ view, workload }, { since }) =>
      view.history
        ? findingsOfWorkload(view.history, workload, { since: sinceOf(view, since), wallClockMs: view.origin.nowMs })
        : [],
  },
  Pod: {
    status: ({ pod }) => podStatus(pod),
    health: (parent) => diagnosisOf(parent).health,
    // What a simulation did to a pod is in no record.
    evidence: (parent) => (parent.view.history ? diagnosisOf(parent).evidence : []),
  },
  Subscription: {
    findings: {
      subscribe: (_root, { minSeverity, ...start }, context) =>
        follow(context, start, (newest, after, memo) => findingSteps(newest, after, minSeverity, memo)),
      resolve: (finding: Finding) => finding,
    },
  },
};
