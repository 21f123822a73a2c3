import { type ClusterState, formatTime, InputError, isoOf } from '../kube/index.js';
import type { LogReader } from '../log/index.js';
import type { RecordedHistory } from '../projector/index.js';
import type { At } from './graphql/generated/schema.js';

/** A cluster at one moment, real or simulated: what every resolver is asked about. */
export interface View {
  readonly state: ClusterState;
  /** Absent for a simulated cluster, which has no past of its own. */
  readonly history?: RecordedHistory;
  /** The real cluster: this very view, or the one that it was simulated from. */
  readonly origin: RecordedView;
}

export interface RecordedView extends View {
  readonly history: RecordedHistory;
  readonly log: LogReader;
  /** The wall clock. Only at the newest position of a cluster that this twin watches, and only BLIND may read it. */
  readonly nowMs?: number;
}

/** A watching twin writes at least every 5 s, so a moment this far past the last record was not seen. */
export const LONGEST_SILENCE_MS: number = 15_000;

export function recordedView(history: RecordedHistory, log: LogReader, nowMs?: number): RecordedView {
  const view: RecordedView = {
    history,
    log,
    nowMs,
    get state(): ClusterState {
      return history.state;
    },
    get origin(): RecordedView {
      return view;
    },
  };
  return view;
}

export function simulatedView(from: View, state: ClusterState): View {
  return { state, origin: from.origin };
}

/** The real cluster at this or an earlier position. */
export function rewound({ origin }: View, sequence: number): RecordedView {
  return sequence >= origin.history.position.sequence ? origin : recordedView(origin.history.at(sequence), origin.log);
}

export function outsideLog({ cluster, start, position }: RecordedHistory, what: string): InputError {
  return new InputError(
    `${what} is outside the log of cluster "${cluster}", which runs from ${isoOf(start.timeMs)} ` +
      `(sequence ${start.sequence}) to ${isoOf(position.timeMs)} (sequence ${position.sequence}).`,
  );
}

/** Every reader of coverage, caveats included, then sees that the history says nothing up to a much later moment. */
export function knownUpTo(history: RecordedHistory, laterMs: number, why: string): RecordedHistory {
  if (laterMs - history.position.timeMs <= LONGEST_SILENCE_MS) return history;
  const { sequence, timeMs } = history.position;
  const recorded = history.coverage();
  const unwatched = new Set(recorded.gaps.flatMap((gap) => (gap.toMs === undefined ? gap.kinds : [])));
  const kinds = recorded.kinds.filter((kind) => !unwatched.has(kind));
  if (kinds.length === 0) return history;
  return history.withGap({ fromMs: timeMs, kinds, sequence, reason: `${why} ${formatTime(laterMs)}` });
}

/** The view that an `at` argument names. It never has the wall clock: a named position always gives the same answer. */
export function viewAt(newest: RecordedView, at: At | undefined): RecordedView {
  if (!at) return newest;
  const { history, log } = newest;
  if (at.time === undefined) {
    if (at.sequence < history.start.sequence || at.sequence > history.position.sequence)
      throw outsideLog(history, `Sequence ${at.sequence}`);
    return recordedView(history.at(at.sequence), log);
  }
  const position = history.positionAt(at.time);
  if (!position) throw outsideLog(history, isoOf(at.time));
  const then = history.at(position.sequence);
  return recordedView(knownUpTo(then, at.time, 'nothing more was recorded by'), log);
}

/**
 * The sequence that a `since` argument names, no later than the view. Undefined means "ever": that is also what a
 * moment before the log means, so that asking for the last day works on a twin that is an hour old.
 */
export function sequenceSince({ origin: { history } }: View, since: At | undefined): number | undefined {
  if (!since) return undefined;
  if (since.time !== undefined) return history.positionAt(since.time)?.sequence;
  return since.sequence < history.start.sequence ? undefined : Math.min(since.sequence, history.position.sequence);
}
