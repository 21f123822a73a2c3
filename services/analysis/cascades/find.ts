import { type History, pressuresOf } from '../../kube/index.js';
import { compareLosses, itself, type Loss, lossesOn, lossMarks, recalled } from '../disruptions/index.js';
import { Cascade } from './cascade.js';
import { type Episode, episodeOf } from './episodes.js';
import type { CascadeFilter, EvictionCascade } from './eviction-cascade.js';
import { rootOf } from './links.js';

const cascadeFrom = recalled(itself<Episode>, (history, root): EvictionCascade => new Cascade(history, root));

/** The nodes that lost a pod after `since`, and those whose earlier trouble may not be over. */
function nodesToAsk(history: History, { node, since, namespace }: CascadeFilter): Iterable<string> {
  if (node !== undefined) return [node];
  const marks = lossMarks(history, undefined, { after: since }).filter(
    ({ data }) => (namespace ?? data.namespace) === data.namespace,
  );
  const troubled = (since === undefined ? [] : history.state.nodes()).filter(
    (each) => !each.ready || each.cordoned || each.taints.length > 0 || pressuresOf(each).length > 0,
  );
  return new Set([...marks.map(({ key }) => key), ...troubled.map(({ name }) => name)]);
}

/** Oldest first. */
export function evictionCascades(history: History, filter: CascadeFilter = {}): EvictionCascade[] {
  const { since, namespace, causes } = filter;
  const sinceMs = since === undefined ? -Infinity : history.at(since).position.timeMs;
  const isMeant = (loss: Loss): boolean =>
    (namespace ?? loss.namespace) === loss.namespace && (causes?.includes(loss.cause) ?? true);
  const isRecent = (loss: Loss): boolean => loss.sequence > (since ?? 0) && loss.timeMs >= sinceMs;
  const lasts = ({ spell }: Loss): boolean => spell !== undefined && spell.until === undefined;
  const roots = new Set<Episode>();
  for (const nodeName of nodesToAsk(history, filter)) {
    for (const loss of lossesOn(history, nodeName).values())
      if (isMeant(loss) && (isRecent(loss) || lasts(loss)))
        roots.add(rootOf(history, episodeOf(history, loss) as Episode));
  }
  return [...roots].sort((a, b) => compareLosses(a.losses[0], b.losses[0])).map((root) => cascadeFrom(history, root));
}

/** The cascade in which a pod was evicted from a node. */
export function cascadeOfPod(history: History, nodeName: string, podUid: string): EvictionCascade | undefined {
  const episode = episodeOf(history, { nodeName, uid: podUid });
  return episode && cascadeFrom(history, rootOf(history, episode));
}

export function cascadeWithId(history: History, id: string, since?: number): EvictionCascade | undefined {
  return evictionCascades(history, { since }).find((cascade) => cascade.id === id);
}
