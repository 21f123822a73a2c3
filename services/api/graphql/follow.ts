import type { Json } from '../../kube/index.js';
import type { Context } from '../context.js';
import { type FeedSteps, pull, trimmedAway } from '../feed.js';
import { outsideLog, type RecordedView } from '../view.js';

/**
 * The `subscribe` of a subscription that follows the log. `stepsAfter` is called afresh for every pull, on any thread
 * and at least once a second, with the last step's `upTo` and `memo`. It must keep nothing else between calls.
 */
export function follow<Event>(
  context: Context,
  start: { readonly cluster?: string; readonly after?: number },
  stepsAfter: (newest: RecordedView, after: number, memo: Json) => FeedSteps<Event>,
): AsyncIterable<Event> {
  const { cursor } = context.feed;
  const newest = context.newest(cursor?.cluster ?? start.cluster);
  const { history } = newest;
  const sequence = cursor?.sequence ?? start.after ?? history.position.sequence;
  if (!cursor && sequence > history.position.sequence) throw outsideLog(history, `Sequence ${sequence}`);
  if (sequence < history.start.sequence && newest.log.baseline()) throw trimmedAway(sequence, history.start.sequence);
  const from = cursor ?? { cluster: history.cluster, sequence };
  return pull(context.feed, from, stepsAfter(newest, sequence, from.memo));
}
