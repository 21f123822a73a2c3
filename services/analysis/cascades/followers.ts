import { type History, HOUR_MS, type Mark } from '../../kube/index.js';
import {
  compareLosses,
  isPressure,
  itself,
  KeptAcrossPositions,
  type LossMark,
  lossMarks,
  possibleHeirsOf,
  rangeOf,
  recalled,
} from '../disruptions/index.js';
import { type Episode, episodeOf } from './episodes.js';
import { victimOf } from './traces.js';

/** One hour's marks. They may reach past the position that asks. */
interface HourOfMarks {
  upTo: number;
  readonly pressureByNode: Map<string, Mark<LossMark>[]>;
  readonly others: Mark<LossMark>[];
}

const MOST_HOURS_KEPT = 8;
const keptMarks = new KeptAcrossPositions<HourOfMarks>(MOST_HOURS_KEPT);

const marksOfHour = recalled(itself<number>, (history, hour): HourOfMarks => {
  const { after, upTo } = rangeOf(history, hour * HOUR_MS, (hour + 1) * HOUR_MS - 1);
  const name = `${hour} ${after}`;
  const marks: HourOfMarks = keptMarks.take(history, name) ?? { upTo: after, pressureByNode: new Map(), others: [] };
  for (const mark of lossMarks(history, undefined, { after: marks.upTo, upTo })) {
    const { key, data } = mark;
    if (data.signal === 'EVICTION_API') continue;
    if (!isPressure(data.signal)) marks.others.push(mark);
    else if (!marks.pressureByNode.get(key)?.push(mark)) marks.pressureByNode.set(key, [mark]);
  }
  marks.upTo = Math.max(marks.upTo, upTo);
  keptMarks.put(history, name, marks);
  return marks;
});

/** Whether it could belong to an earlier episode. */
export function canFollow({ cause, losses: [first] }: Episode): boolean {
  return isPressure(cause) || cause === 'PREEMPTION' || (cause === 'NODE_LOST' && first.signal !== 'EVICTION_API');
}

export function compareEpisodes(a: Episode, b: Episode): number {
  return compareLosses(a.losses[0], b.losses[0]);
}

function followersAmong(history: History, marks: readonly Mark<LossMark>[]): Episode[] {
  const found = new Set<Episode>();
  for (const { key, data, sequence } of marks) {
    if (sequence > history.position.sequence) break;
    const episode = episodeOf(history, { nodeName: key, uid: data.uid });
    if (episode?.losses[0].uid === data.uid && canFollow(episode)) found.add(episode);
  }
  return [...found].sort(compareEpisodes);
}

/** The preemptions and losses of nodes that began in one hour of the log and could follow, in order. */
export const unpressedFollowersIn: (history: History, hour: number) => readonly Episode[] = recalled(
  itself<number>,
  (history, hour) => followersAmong(history, marksOfHour(history, hour).others),
);

const heirsNodesOf = recalled(itself<Episode>, (history, { losses }): string[] => {
  const heirs = losses.flatMap((loss) => possibleHeirsOf(history, victimOf(history, loss)));
  return [...new Set(heirs.flatMap(({ last }) => last.model.nodeName ?? []))];
});

/** The episodes of pressure in one hour that this one's replacements may have set off, and perhaps others. */
export function pressureFollowersIn(history: History, hour: number, earlier: Episode): Episode[] {
  const { pressureByNode } = marksOfHour(history, hour);
  // Pressure follows only where a replacement went, but tracing them is not worth it for a few nodes.
  const names =
    pressureByNode.size <= earlier.losses.length ? [...pressureByNode.keys()] : heirsNodesOf(history, earlier);
  return names.flatMap((name) => followersAmong(history, pressureByNode.get(name) ?? []));
}
