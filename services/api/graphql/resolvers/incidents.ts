import {
  cascadeWithId,
  type EvictionCascade,
  evictionCascades,
  type Life,
  outagesOf,
  type PodIdentity,
  postmortemOf,
  predecessorOf,
  replacementOf,
  type Spread,
  SpreadHistory,
  spreadOf,
  spreadOfGroup,
  workloadGroup,
} from '../../../analysis/index.js';
import { type History, isStandIn } from '../../../kube/index.js';
import { sequenceSince } from '../../view.js';
import type { Resolvers, SimulatedClusterResolvers } from '../generated/schema.js';
import { keptPage } from '../paging.js';
import type { PodParent } from '../parents/core.js';
import { pastPod } from '../subjects.js';

/** A pod that a simulation invented has no life in the log, and so no relatives. */
function relative(
  { view: { origin }, pod }: PodParent,
  find: (history: History, pod: PodIdentity) => Life | undefined,
): PodParent | undefined {
  const life = find(origin.history, pod);
  return life && pastPod(origin, life.last.model);
}

function concernsCaller({ evictions, culprit }: EvictionCascade): boolean {
  return evictions.some(({ pod }) => !isStandIn(pod)) || (culprit !== undefined && !isStandIn(culprit));
}

const ofAnyCluster: Pick<SimulatedClusterResolvers, 'spread'> = {
  spread: ({ state, history }, { of, topologyKey }) => spreadOf(state, of, topologyKey, history),
};

export const resolvers: Resolvers = {
  SimulatedCluster: ofAnyCluster,
  Cluster: {
    ...ofAnyCluster,
    spreadHistory: (view, { of, topologyKey, since }) =>
      new SpreadHistory(view.history, of, topologyKey, sequenceSince(view, since)),
    evictionCascades: (asked, { since, first, after, ...filter }) =>
      keptPage(
        asked,
        { field: 'evictionCascades', first, after, since, ...filter },
        (view) =>
          evictionCascades(view.history, { ...filter, since: sequenceSince(view, since) }).filter(concernsCaller),
        (view, cascade) => ({ view, cascade }),
      ),
    evictionCascade: (view, { id, since }) => {
      const cascade = cascadeWithId(view.history, id, sequenceSince(view, since));
      return cascade && { view, cascade };
    },
    postmortem: (view, { since, namespace: given, finding }, context) => {
      const namespace = finding === undefined ? context.sightOf(view)?.oneNamespace(given) : undefined;
      return postmortemOf(view.history, {
        since: sequenceSince(view, since),
        namespace: namespace ?? given,
        findingId: finding,
      });
    },
  },
  Spread: {
    domains({ domains }, { empty }): Spread['domains'] {
      const wanted = empty && new Set(empty);
      return wanted ? domains.filter(({ name, pods }) => pods > 0 || wanted.has(name)) : domains;
    },
  },
  Workload: {
    spread: ({ view, workload }, { topologyKey }) =>
      spreadOfGroup(view.state, workloadGroup(workload), topologyKey, view.history),
    outages: ({ view, workload }, { since }) =>
      view.history ? outagesOf(view.history, workloadGroup(workload), sequenceSince(view, since)) : [],
  },
  Pod: {
    replaces: (parent) => relative(parent, predecessorOf),
    replacedBy: (parent) => relative(parent, replacementOf),
  },
  SpreadHistory: {
    points: (history, { first, afterSequence }) => history.points(first, afterSequence),
    concentrations: (history) => history.concentrations(),
    outages: (history) => history.outages(),
    caveats: (history) => history.caveats(),
  },
  EvictionCascade: {
    id: ({ cascade }) => cascade.id,
    cause: ({ cascade }) => cascade.cause,
    nodeNames: ({ cascade }) => cascade.nodeNames,
    startedAt: ({ cascade }) => cascade.startedAtMs,
    endedAt: ({ cascade }) => cascade.endedAtMs,
    culprit: ({ view, cascade: { culprit } }) => culprit && pastPod(view, culprit),
    evictions: ({ view, cascade }) => cascade.evictions.map((eviction) => ({ view, eviction })),
    depth: ({ cascade }) => cascade.depth,
    rejectedAdmissions: ({ cascade }) => cascade.rejectedAdmissions,
    outages: ({ cascade }) => cascade.outages,
    summary: ({ cascade }) => cascade.summary,
    evidence: ({ cascade }) => cascade.evidence,
    caveats: ({ cascade }) => cascade.caveats,
  },
  Eviction: {
    pod: ({ view, eviction }) => pastPod(view, eviction.pod),
    nodeName: ({ eviction }) => eviction.nodeName,
    sequence: ({ eviction }) => eviction.sequence,
    time: ({ eviction }) => eviction.timeMs,
    cause: ({ eviction }) => eviction.cause,
    message: ({ eviction }) => eviction.message,
    depth: ({ eviction }) => eviction.depth,
    causedBy: ({ view, eviction: { causedBy } }) => causedBy && { view, eviction: causedBy },
    memoryBytes: ({ eviction }) => eviction.memoryBytes,
    needless: ({ eviction }) => eviction.needless,
    replacement: ({ view, eviction: { replacement } }) => replacement && pastPod(view, replacement),
    recoveredAt: ({ eviction }) => eviction.recoveredAtMs,
  },
};
