import type { History } from '../../kube/index.js';

/** Nothing orders the watches of two kinds: a cause can be recorded this long after its effect. */
export const WATCH_SKEW_MS: number = 3000;

/** The records between two times, both included. */
export function rangeOf(history: History, fromMs: number, toMs: number = Infinity): { after: number; upTo: number } {
  return { after: history.positionAt(fromMs - 1)?.sequence ?? 0, upTo: history.positionAt(toMs)?.sequence ?? 0 };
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

export function itself<Value>(value: Value): Value {
  return value;
}
