import { type Fields, InputError, type Position, type Range } from '../../kube/index.js';
import type { LogReader } from '../../log/index.js';
import { NarrowedLog } from '../access/narrowed-log.js';
import type { Sight } from '../access/sight.js';
import { type RecordedView, rewound, type View } from '../view.js';
import type { PageInfo } from './generated/schema.js';

export interface PageArguments {
  readonly first: number;
  readonly after?: string;
}

export interface Page<Item> {
  readonly totalCount: number;
  readonly items: readonly Item[];
  readonly pageInfo: PageInfo;
}

/** `place` is an offset into a list, or a sequence in the log. */
export function cursorOf({ origin }: View, place: number): string {
  return Buffer.from(`${origin.history.position.sequence}:${place}:${origin.history.cluster}`).toString('base64url');
}

/** The view that the first page was read from, and the place to go on from. */
export function resume<Of extends View>(view: Of, { after }: PageArguments): { view: Of; place?: number } {
  if (after === undefined) return { view };
  const { cluster, start, position } = view.origin.history;
  const [, pinned, place, name] =
    /^(\d{1,15}):(\d{1,15}):(.*)$/s.exec(Buffer.from(after, 'base64url').toString()) ?? [];
  if (name !== cluster)
    throw new InputError(`"after" is not a cursor of cluster "${cluster}". Pass the last page's pageInfo.endCursor.`);
  const sequence = Number(pinned);
  if (sequence < start.sequence)
    throw new InputError("Retention has removed this cursor's position. Start again from the first page.");
  if (sequence === position.sequence) return { view, place: Number(place) };
  if (sequence > position.sequence || !view.history)
    throw new InputError(`This cursor belongs to sequence ${sequence}. Ask with at: {sequence: ${sequence}}.`);
  return { view: rewound(view, sequence) as View as Of, place: Number(place) };
}

/** One page of what the log holds in a range, with a sequence as its cursor. `count` waits until it is asked for. */
export function logPage<Value extends Position, Item>(
  view: View,
  { first, place, ...whole }: Range & { readonly first: number; readonly place: number | undefined },
  read: (range: Range) => readonly Value[],
  itemOf: (value: Value) => Item,
  count: (range: Range) => number,
): Page<Item> {
  const rest = place === undefined ? {} : whole.newestFirst ? { upTo: place - 1 } : { after: place };
  const found = read({ ...whole, ...rest, limit: first + 1 });
  const items = found.slice(0, first);
  const last = items.at(-1);
  return {
    items: items.map(itemOf),
    pageInfo: { endCursor: last && cursorOf(view, last.sequence), hasNextPage: found.length > first },
    get totalCount(): number {
      return count(whole);
    },
  };
}

/** The part of a list that starts at `place`. */
interface Tail<Value> {
  readonly place: number;
  readonly values: readonly Value[];
}

function pageAt<Item, Value>(
  view: View,
  { place, values }: Tail<Value>,
  first: number,
  itemOf: (value: Value) => Item,
): Page<Item> {
  const items = values.slice(0, first).map(itemOf);
  return {
    totalCount: place + values.length,
    items,
    pageInfo: {
      endCursor: items.length > 0 ? cursorOf(view, place + items.length) : null,
      hasNextPage: items.length < values.length,
    },
  };
}

function tailOf<Value>(values: readonly Value[], place: number): Tail<Value> {
  return { place: Math.min(place, values.length), values: values.slice(place) };
}

/** One page of a list. Both callbacks must read the view that they are given: a cursor may have moved it back. */
export function page<Of extends View, Value, Item>(
  asked: Of,
  pageArguments: PageArguments,
  list: (view: Of) => readonly Value[],
  itemOf: (view: Of, value: Value) => Item,
): Page<Item> {
  const { view, place = 0 } = resume(asked, pageArguments);
  return pageAt(view, tailOf(list(view), place), pageArguments.first, (value) => itemOf(view, value));
}

interface Unread extends Tail<unknown> {
  readonly spelling: string;
  /** Another object once the history has been trimmed or made again. */
  readonly start: Position;
  /** Of the request that made the list. Absent for a caller who may read everything. */
  readonly sight: Sight | undefined;
}

const unreadTails = new WeakMap<LogReader, Unread>();

/**
 * The same for a list that is dear to make: the rest is kept for the next page, which would otherwise make it all again.
 * The other arguments spell all that the list depends on, besides the view.
 */
export function keptPage<Value, Item>(
  asked: RecordedView,
  { first, after, ...question }: PageArguments & Fields,
  list: (view: RecordedView) => readonly Value[],
  itemOf: (view: RecordedView, value: Value) => Item,
): Page<Item> {
  const { view, place = 0 } = resume(asked, { first, after });
  const { history, log } = view;
  const spelling = JSON.stringify([question, history.position, history.coverage().gaps, view.nowMs === undefined]);
  const [whole, sight] = log instanceof NarrowedLog ? [log.whole, log.sight] : [log];
  const unread = unreadTails.get(whole);
  const isNext =
    after !== undefined && unread?.place === place && unread.spelling === spelling && unread.start === history.start;
  const goesOn = isNext && (sight ? sight.inherits(unread.sight) : !unread.sight);
  const tail = goesOn ? (unread as Tail<Value>) : tailOf(list(view), place);
  const values = tail.values.slice(first);
  const source = goesOn ? unread : { spelling, start: history.start, sight };
  if (first > 0 && values.length > 0) unreadTails.set(whole, { ...source, place: place + first, values });
  else if (goesOn) unreadTails.delete(whole);
  return pageAt(view, tail, first, (value) => itemOf(view, value));
}
