import { InputError } from '../../../kube/index.js';
import type { Entry, EntryFilter } from '../../../projector/index.js';
import type { Context } from '../../context.js';
import type { FeedSteps } from '../../feed.js';
import { outsideLog, type RecordedView, rewound, viewAt } from '../../view.js';
import { entryFilterOf } from '../change-filter.js';
import { follow } from '../follow.js';
import type { Resolvers, SubscriptionReplayArgs } from '../generated/schema.js';
import type { ChangeParent, FrameParent } from '../parents/core.js';
import { changeIn } from '../subjects.js';

const RECORDS_PER_READ = 500;
/** A timer cannot wait for months, as a slow replay over a gap might ask. */
const LONGEST_WAIT_MS = 60_000;

/** Each matching entry, and after each stretch its end, so that a cursor also moves through what does not match. */
function* entriesAfter({ history }: RecordedView, filter: EntryFilter, after: number): Generator<Entry | number> {
  for (let from = after; from < history.position.sequence; from += RECORDS_PER_READ) {
    const upTo = Math.min(from + RECORDS_PER_READ, history.position.sequence);
    yield* history.entries(filter, { after: from, upTo });
    yield upTo;
  }
}

function* changesAfter(view: RecordedView, filter: EntryFilter, after: number): FeedSteps<ChangeParent> {
  for (const entry of entriesAfter(view, filter, after))
    yield typeof entry === 'number'
      ? { events: [], upTo: entry }
      : { events: [changeIn(view, entry)], upTo: entry.sequence };
  return 'idle';
}

/** Where a replay ends, and the moments of the log and of the wall clock at which it began. */
type Playback = { readonly to: number; readonly fromMs: number; readonly beganAtMs: number };

function* framesAfter(
  view: RecordedView,
  filter: EntryFilter,
  after: number,
  speed: number,
  memo: Playback,
): FeedSteps<FrameParent> {
  // Saves the memo, even if the first frame is not yet due.
  yield { events: [], upTo: after, memo };
  for (const entry of entriesAfter(view, filter, after)) {
    if (typeof entry === 'number') {
      yield { events: [], upTo: entry, memo };
      continue;
    }
    const waitMs = speed > 0 ? memo.beganAtMs + (entry.timeMs - memo.fromMs) / speed - Date.now() : 0;
    if (waitMs > 0) return Math.min(Math.ceil(waitMs), LONGEST_WAIT_MS);
    const cluster = rewound(view, entry.sequence);
    yield { events: [{ change: changeIn(cluster, entry), cluster }], upTo: entry.sequence, memo };
  }
  return 'ended';
}

function beginReplay(context: Context, { cluster, from, to }: SubscriptionReplayArgs): [after: number, Playback] {
  const newest = context.newest(cluster);
  const { history } = newest;
  const { start, position } = history;
  const end = viewAt(newest, to).history.position;
  const first =
    from.time === undefined ? Math.max(from.sequence, start.sequence) : history.positionFrom(from.time)?.sequence;
  if (first === undefined || first > position.sequence) throw outsideLog(history, '"from"');
  const fromMs = Math.max(from.time ?? history.at(first).position.timeMs, start.timeMs);
  if (from.time === undefined ? first > end.sequence : fromMs > (to?.time ?? end.timeMs))
    throw new InputError('"from" is later than "to".');
  // The record at a baseline is no change: it only marks where the kept log begins.
  const after = newest.log.baseline() ? Math.max(first - 1, start.sequence) : first - 1;
  return [after, { to: end.sequence, fromMs, beganAtMs: context.nowMs }];
}

export const resolvers: Resolvers = {
  Subscription: {
    changes: {
      resolve: (change: ChangeParent) => change,
      subscribe: (_root, { filter, ...start }, context) => {
        return follow(context, start, (newest, after) =>
          changesAfter(newest, entryFilterOf(newest.history, filter), after),
        );
      },
    },
    replay: {
      resolve: (frame: FrameParent) => frame,
      subscribe: (_root, asked, context) => {
        const { cluster, speed, filter } = asked;
        if (speed < 0) throw new InputError('"speed" must be 0, for no waiting, or more.');
        const { cursor } = context.feed;
        const [after, playback] = cursor ? [cursor.sequence, cursor.memo as Playback] : beginReplay(context, asked);
        return follow(context, { cluster, after }, (newest) =>
          framesAfter(
            viewAt(newest, { sequence: playback.to }),
            entryFilterOf(newest.history, filter),
            after,
            speed,
            playback,
          ),
        );
      },
    },
  },
};
