import { type History, HOUR_MS } from '../../kube/index.js';

/** Nothing orders the watches of two kinds: a cause can be recorded this long after its effect. */
export const WATCH_SKEW_MS: number = 3000;

/** The records between two times, both included. */
export function rangeOf(history: History, fromMs: number, toMs: number = Infinity): { after: number; upTo: number } {
  return { after: history.positionAt(fromMs - 1)?.sequence ?? 0, upTo: history.positionAt(toMs)?.sequence ?? 0 };
}

/** What many questions would each read is read once for every hour of the log. */
export function hourOf(timeMs: number): number {
  return Math.floor(timeMs / HOUR_MS);
}

/** The history up to a time, or at its start. */
export function historyAt(history: History, timeMs: number): History {
  return history.at(history.positionAt(timeMs)?.sequence ?? 0);
}

/** Makes a function of a history work out each key once. Nothing outlives the history, so it stays pure. */
export function recalled<Input, Result>(
  keyOfInput: (input: Input) => unknown,
  work: (history: History, input: Input) => Result,
): (history: History, input: Input) => Result {
  const byHistory = new WeakMap<History, Map<unknown, Result>>();
  return (history, input) => {
    const results = byHistory.get(history) ?? new Map<unknown, Result>();
    byHistory.set(history, results);
    const key = keyOfInput(input);
    if (!results.has(key)) results.set(key, work(history, input));
    return results.get(key) as Result;
  };
}

const knownPasts = recalled(itself<number>, (history, sequence) => history.at(sequence));

/**
 * As `history.at`, but the same object for all who ask, so that they share what is recalled of that position. It lives as
 * long as `history` does: a walk through many positions should not use it.
 */
export function sharedAt<Of extends History>(history: Of, sequence: number): Of {
  return knownPasts(history, sequence) as Of;
}

/**
 * Keeps the `most` things that were last put in, across the positions of a history: the fold, and a list of resolved
 * findings, ask at a new position each time. What is kept may have read further than its asker, and must hide that.
 */
export class KeptAcrossPositions<Kept> {
  private readonly byOrigin = new WeakMap<object, Map<string, Kept>>();

  constructor(private readonly most: number) {}

  /** The taker puts it back, so a read that fails leaves nothing half done behind. */
  take(history: History, key: string): Kept | undefined {
    const kept = this.keptFor(history);
    const thing = kept.get(key);
    kept.delete(key);
    return thing;
  }

  put(history: History, key: string, thing: Kept): void {
    const kept = this.keptFor(history).set(key, thing);
    if (kept.size > this.most) kept.delete(kept.keys().next().value as string);
  }

  private keptFor({ origin }: History): Map<string, Kept> {
    const kept = this.byOrigin.get(origin) ?? new Map<string, Kept>();
    this.byOrigin.set(origin, kept);
    return kept;
  }
}

export function itself<Value>(value: Value): Value {
  return value;
}
