import { blindSpots } from '../../../analysis/index.js';
import { isMinorKind } from '../../../kube/index.js';
import { viewAt } from '../../view.js';
import type { Resolvers } from '../generated/schema.js';

export const resolvers: Resolvers = {
  Query: {
    clusters: (_root, _arguments, context) => context.everyNewest(),
    cluster: (_root, { name, at }, context) => viewAt(context.newest(name), at),
    now: (_root, _arguments, context) => context.nowMs,
  },
  Cluster: {
    name: ({ history }) => history.cluster,
    sequence: ({ history }) => history.position.sequence,
    time: ({ history }) => history.position.timeMs,
    coverage: ({ history }) => ({ ...history.coverage(), history }),
    blindSpots: ({ history }, { namespace }) => blindSpots(history, namespace),
  },
  Gap: { minor: ({ kinds }) => kinds.every(isMinorKind) },
  Coverage: {
    omissions: ({ history }) => history.recording().omissions ?? [],
    namespaces: ({ history }) => history.recording().namespaces,
    clockWarning: ({ history }) => history.recording().clockWarning,
  },
};
