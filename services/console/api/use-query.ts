import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { clamp } from '../format.js';
import { request, Unavailable } from './client.js';
import type { TypedDocumentString } from './generated/operations.js';

export interface Loading<Data> {
  /** The latest answer, which may be to an earlier question while `isStale`. */
  readonly data?: Data;
  readonly error?: Error;
  readonly isStale: boolean;
  /** The request in flight has taken so long that `data` may no longer hold. */
  readonly isLate: boolean;
  retry(): void;
}

interface Answer<Data> {
  readonly question?: string;
  readonly refresh?: unknown;
  readonly data?: Data;
  readonly error?: Error;
  readonly restUntilMs: number;
}

const LEAST_REST_MS = 250;
const MOST_REST_MS = 4000;
const RETRY_MS = 2000;
/** When what is shown answers an earlier question, and when it is only being refreshed. */
const LATE_AFTER_MS = { question: 800, refresh: 4000 } as const;
/** A page that follows a live cluster keeps the server busy for a fifth of the time, if its answers are quick. */
const REST_FACTOR = 4;

/**
 * Loads whenever `question` or `refresh` changes. One request is in flight at a time and the newest question goes next,
 * so a drag shows as many frames as the server can make, in order, and never builds a queue.
 */
export function useLoad<Data>(
  question: string | undefined,
  load: (signal: AbortSignal) => Promise<Data>,
  refresh?: unknown,
): Loading<Data> {
  const [answer, setAnswer] = useState<Answer<Data>>({ restUntilMs: 0 });
  const [isLate, setLate] = useState(false);
  const inFlight = useRef<AbortController | undefined>(undefined);
  const isAnswered = answer.question === question;

  useEffect(() => (): void => inFlight.current?.abort(), []);
  // Before the browser paints, so that the server works on the next answer meanwhile.
  useLayoutEffect(() => {
    const isSettled = isAnswered && answer.refresh === refresh && !(answer.error instanceof Unavailable);
    if (question === undefined || inFlight.current || isSettled) return;
    const start = async (): Promise<void> => {
      const startedMs = performance.now();
      inFlight.current = new AbortController();
      const lateness = setTimeout(() => setLate(true), LATE_AFTER_MS[isAnswered ? 'refresh' : 'question']);
      const outcome = await load(inFlight.current.signal).then(
        // An equal answer keeps its identity, so that nothing is drawn again.
        (data) => ({
          data: isAnswered && JSON.stringify(data) === JSON.stringify(answer.data) ? answer.data : data,
          error: undefined,
        }),
        (error: Error) => ({ data: answer.data, error }),
      );
      const restMs = outcome.error
        ? RETRY_MS
        : clamp((performance.now() - startedMs) * REST_FACTOR, LEAST_REST_MS, MOST_REST_MS);
      clearTimeout(lateness);
      setLate(false);
      inFlight.current = undefined;
      setAnswer({ ...outcome, question, refresh, restUntilMs: performance.now() + restMs });
    };
    if (!isAnswered) return void start();
    const timer = setTimeout(start, answer.restUntilMs - performance.now());
    return (): void => clearTimeout(timer);
  }, [question, refresh, answer]);

  return {
    data: question === undefined ? undefined : answer.data,
    error: isAnswered ? answer.error : undefined,
    isStale: question !== undefined && !isAnswered,
    isLate,
    retry: () => setAnswer({ data: answer.data, restUntilMs: 0 }),
  };
}

/** Without variables it asks nothing. */
export function useQuery<Result, Variables>(
  document: TypedDocumentString<Result, Variables>,
  variables: NoInfer<Variables> | undefined,
  refresh?: unknown,
): Loading<Result> {
  const question = variables && JSON.stringify(variables);
  return useLoad(question || undefined, (signal) => request(document, variables as Variables, signal), refresh);
}

/** Follows `value` at once, and then at most once in each pause: for what need not keep up with a replay. */
export function useThrottled<Value>(value: Value, pauseMs: number): Value {
  const [held, setHeld] = useState({ value, sinceMs: -Infinity });
  useEffect(() => {
    if (held.value === value) return;
    const take = (): void => setHeld({ value, sinceMs: performance.now() });
    const timer = setTimeout(take, Math.max(held.sinceMs + pauseMs - performance.now(), 0));
    return (): void => clearTimeout(timer);
  }, [value, held]);
  return held.value;
}
