import { type History, type Mark, MINUTE_MS } from '../../kube/index.js';
import {
  compareLosses,
  itself,
  type Loss,
  type LossMark,
  lossesMarked,
  lossMarks,
  openSpells,
  rangeOf,
  recalled,
} from '../disruptions/index.js';
import { Cascade } from './cascade.js';
import { type Episode, episodeOf } from './episodes.js';
import type { CascadeFilter, EvictionCascade } from './eviction-cascade.js';
import { rootOf } from './links.js';

const cascadeFrom = recalled(itself<Episode>, (history, root): EvictionCascade => new Cascade(history, root));

/** The marks after `since`, and the earlier ones of any trouble that is not over. */
function marksToAsk(history: History, { node, since }: CascadeFilter): Mark<LossMark>[] {
  const recent = lossMarks(history, node, { after: since });
  if (since === undefined) return recent;
  const nodeNames = node === undefined ? history.state.nodes().map(({ name }) => name) : [node];
  // A kubelet evicts before it reports the pressure.
  const earlier = nodeNames
    .flatMap((name) => openSpells(history, name))
    .flatMap(({ from }) =>
      lossMarks(history, from.model.name, { after: rangeOf(history, from.timeMs - MINUTE_MS).after, upTo: since }),
    );
  return [...earlier, ...recent];
}

/** Oldest first. */
export function evictionCascades(history: History, filter: CascadeFilter = {}): EvictionCascade[] {
  const { since, namespace, causes } = filter;
  const sinceMs = since === undefined ? -Infinity : history.at(since).position.timeMs;
  const isMeant = ({ cause }: Loss): boolean => causes?.includes(cause) ?? true;
  const isRecent = (loss: Loss): boolean => loss.sequence > (since ?? 0) && loss.timeMs >= sinceMs;
  const lasts = ({ spell }: Loss): boolean => spell !== undefined && spell.until === undefined;
  const marks = marksToAsk(history, filter).filter(({ data }) => (namespace ?? data.namespace) === data.namespace);
  const roots = new Set(
    lossesMarked(history, marks)
      .filter((loss) => isMeant(loss) && (isRecent(loss) || lasts(loss)))
      .map((loss) => rootOf(history, episodeOf(history, loss) as Episode)),
  );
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
