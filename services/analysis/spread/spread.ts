import {
  type ClusterState,
  countOf,
  formatTime,
  groupBy,
  type History,
  HOSTNAME_LABEL,
  InputError,
  isReady,
  listOf,
  ZONE_LABEL,
} from '../../kube/index.js';
import { zoneWitnesses } from '../disruptions/index.js';
import { silenceOf } from '../health/node-doubt.js';
import { type PodGroup, podsOfGroup, type ResolvedGroup, resolveGroup } from './pod-group.js';
import { type SpreadFigures, SpreadTally } from './tally.js';

export interface Spread extends SpreadFigures {
  /** Worked out when read. */
  readonly caveats: readonly string[];
}

export function requireTopologyKey(topologyKey: string): void {
  if (topologyKey.trim() === '')
    throw new InputError('The topology key is empty. Give a node label, such as "topology.kubernetes.io/zone".');
}

/** A dead node's pods stay ready until the control plane notices. */
export function silentNodeCaveats(state: ClusterState, group: ResolvedGroup): string[] {
  const byNode = groupBy(podsOfGroup(state, group).filter(isReady), ({ nodeName = '' }) => nodeName);
  const silent = [...byNode].flatMap(([nodeName, { length }]) => {
    const silence = silenceOf(state, nodeName);
    return silence ? { count: length, words: `${nodeName} (silent since ${formatTime(silence.sinceMs)})` } : [];
  });
  const count = silent.reduce((sum, each) => sum + each.count, 0);
  const nodes = listOf(silent.map(({ words }) => words));
  return count > 0
    ? [`${countOf(count, 'pod')} on ${nodes} ${count > 1 ? 'count' : 'counts'} as ready, but may not be serving.`]
    : [];
}

export function withCaveats(figures: SpreadFigures, group: ResolvedGroup, stateOf: () => ClusterState): Spread {
  return {
    ...figures,
    get caveats(): string[] {
      return silentNodeCaveats(stateOf(), group);
    },
  };
}

/** `history` is the one whose state this is, unless that is simulated. */
export function spreadOfGroup(
  state: ClusterState,
  group: ResolvedGroup,
  topologyKey: string = HOSTNAME_LABEL,
  history?: History,
): Spread {
  requireTopologyKey(topologyKey);
  const witnesses = history && topologyKey === ZONE_LABEL ? zoneWitnesses(history) : undefined;
  const tally = new SpreadTally(state, topologyKey, podsOfGroup(state, group));
  const figures = tally.figures(state.controller(group.subject)?.template, witnesses);
  return withCaveats(figures, group, () => state);
}

/** For real and simulated states alike. */
export function spreadOf(state: ClusterState, of: PodGroup, topologyKey?: string, history?: History): Spread {
  return spreadOfGroup(state, resolveGroup(state, of), topologyKey, history);
}
