import { InputError, type Json } from '../kube/index.js';

/** All that a subscription keeps between two pulls, so a subscriber that stalls holds no events and no thread. */
export interface FeedCursor {
  readonly cluster: string;
  readonly sequence: number;
  readonly memo?: Json;
}

/** One pull of a subscription: where it starts, and afterwards where it stopped. */
export interface Feed {
  cursor?: FeedCursor;
  /** `more`: pull again at once. `idle`: when the log has grown. A number: after that many milliseconds. */
  next: 'more' | 'idle' | 'ended' | number;
  hasRoom(): boolean;
}

/** A pull can stop between steps, never inside one. */
export interface FeedStep<Event> {
  readonly events: readonly Event[];
  /** Everything up to this sequence has then been told. */
  readonly upTo: number;
  /** Handed back at the next pull. */
  readonly memo?: Json;
}

/** Returning nothing means that it has caught up. */
export type FeedSteps<Event> = Generator<FeedStep<Event>, Feed['next'] | undefined>;

export async function* pull<Event>(feed: Feed, from: FeedCursor, steps: FeedSteps<Event>): AsyncGenerator<Event> {
  feed.cursor = from;
  // However slow a pull is, it moves on.
  while (feed.cursor.sequence === from.sequence || feed.hasRoom()) {
    const step = steps.next();
    if (step.done) {
      feed.next = step.value ?? 'idle';
      return;
    }
    yield* step.value.events;
    feed.cursor = { cluster: from.cluster, sequence: step.value.upTo, memo: step.value.memo };
  }
  feed.next = 'more';
}

export function trimmedAway(sequence: number, startSequence: number): InputError {
  return new InputError(
    `Retention has removed records after sequence ${sequence}. Subscribe again from ${startSequence} or later.`,
  );
}
