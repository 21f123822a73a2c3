import { useEffect, useState } from 'preact/hooks';
import { request, subscribe } from '../api/client.js';
import { HeadDocument, type HeadQuery, NewChangesDocument } from '../api/generated/operations.js';
import { type Loading, useLoad } from '../api/use-query.js';

const POLL_MS = 2000;
/** Short, since a connection that has died in silence holds up the next poll. */
const POLL_TIMEOUT_MS = 10_000;

/** A count that rises every few seconds, as the log's clock moves without changes, and on each change while following. */
function usePulse(cluster: string, isFollowing: boolean): number {
  const [pulse, setPulse] = useState(0);
  useEffect(() => {
    let stream: AbortController | undefined;
    const beat = (): void => setPulse((count) => count + 1);
    // A hidden tab gives up its stream: a browser allows only six connections to one server.
    const tend = (): void => {
      if (document.hidden) stream?.abort();
      if (document.hidden || !isFollowing || stream) return;
      stream = new AbortController();
      const ended = (): void => {
        stream = undefined;
      };
      subscribe(NewChangesDocument, { cluster }, beat, stream.signal).then(ended, ended);
    };
    const poll = (): void => {
      tend();
      if (!document.hidden) beat();
    };
    const timer = setInterval(poll, POLL_MS);
    document.addEventListener('visibilitychange', poll);
    tend();
    return (): void => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', poll);
      stream?.abort();
    };
  }, [cluster, isFollowing]);
  return pulse;
}

/** The newest position. Asking for it again and again is also how the page knows that the twin is there. */
export function useHead(cluster: string, isFollowing: boolean): Loading<HeadQuery> {
  const load = (signal: AbortSignal): Promise<HeadQuery> =>
    request(HeadDocument, { cluster }, AbortSignal.any([signal, AbortSignal.timeout(POLL_TIMEOUT_MS)]));
  return useLoad(cluster, load, usePulse(cluster, isFollowing));
}
