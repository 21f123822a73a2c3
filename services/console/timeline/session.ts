import { type Context, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { HOUR_MS, MINUTE_MS } from '../../kube/index.js';
import { subscribe } from '../api/client.js';
import {
  type At,
  type ChangeLineFragment,
  HeadDocument,
  type HeadQuery,
  MarksDocument,
  type MarksQuery,
  MomentDocument,
  NewChangesDocument,
} from '../api/generated/operations.js';
import { type Loading, useQuery } from '../api/use-query.js';
import { clamp, isoOf } from '../format.js';
import { atOf, type Place } from '../place.js';

export interface Stretch {
  readonly fromMs: number;
  readonly toMs: number;
}

/** Variables for a query, and a value that changes when the same variables would get a new answer. */
export interface Scope<Variables> {
  readonly variables: Variables;
  readonly refresh: unknown;
}

/** The cluster, the moment and the stretch of time that every view follows. */
export interface Session {
  readonly place: Place;
  readonly head: HeadQuery['cluster'];
  /** The whole record. */
  readonly record: Stretch;
  /** The part of it that the timeline shows. */
  readonly stretch: Stretch;
  readonly timeMs: number;
  /** False while `timeMs` is still that of the moment before. */
  readonly isTimeKnown: boolean;
  /** The record is still growing. */
  readonly isLive: boolean;
  /** The last changes at or before the moment, newest first. */
  readonly latestChanges: readonly ChangeLineFragment[];
  /** The kinds that stepping stops at. */
  readonly steppedKinds: string[];
  /** Set when the address names a moment that the record does not have. */
  readonly momentError?: Error;
  readonly atMoment: Scope<{ cluster: string; at?: At }>;
  readonly overStretch: Scope<{ cluster: string; at?: At; since: At }>;
  /** From the start of the stretch to the moment. */
  readonly untilMoment: Scope<{ cluster: string; at?: At; since: At }>;
  readonly marks: Loading<MarksQuery>;
}

const POLL_MS = 5000;
const DEFAULT_SPAN_MS = 6 * HOUR_MS;
const LIVE_WITHIN_MS = 60_000;

export const SessionContext: Context<Session | undefined> = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('A view was rendered before its cluster was loaded.');
  return session;
}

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
    const timer = setInterval(() => {
      tend();
      if (!document.hidden) beat();
    }, POLL_MS);
    tend();
    return (): void => {
      clearInterval(timer);
      stream?.abort();
    };
  }, [cluster, isFollowing]);
  return pulse;
}

export function useHead(cluster: string, isFollowing: boolean): Loading<HeadQuery> {
  return useQuery(HeadDocument, { cluster }, usePulse(cluster, isFollowing));
}

export function spanMsOf(place: Place): number {
  return Number(place.span) > 0 ? Number(place.span) * 1000 : DEFAULT_SPAN_MS;
}

function stretchOf(place: Place, record: Stretch): Stretch {
  const spanMs = spanMsOf(place);
  const untilMs = Date.parse(place.until ?? '') || record.toMs;
  const toMs = clamp(untilMs, record.fromMs + spanMs, record.toMs);
  return { fromMs: Math.max(toMs - spanMs, record.fromMs), toMs };
}

export function useSessionOf(place: Place, { cluster: head, now }: HeadQuery): Session {
  const cluster = head.name;
  const at = atOf(place);
  const record = { fromMs: Date.parse(head.coverage.from), toMs: Date.parse(head.time) };
  const stretch = stretchOf(place, record);
  // A twin that has gone blind reports it although its sequence stands still.
  const version = `${head.sequence} ${Math.floor(Date.parse(now) / (4 * POLL_MS))}`;
  const atMoment = { variables: { cluster, at }, refresh: at ? undefined : version };

  const steppedKinds = head.coverage.kinds.filter((kind) => !/Metrics$|^Lease$/.test(kind));
  const moment = useQuery(MomentDocument, { cluster, at, kinds: steppedKinds }, atMoment.refresh);
  const timeMs = at ? Date.parse(at.time ?? '') || Date.parse(moment.data?.cluster.time ?? head.time) : record.toMs;

  // Whole minutes, so that a stretch that slides with a live cluster is not a new question at every change.
  const sinceOf = (fromMs: number): At => ({ time: isoOf(Math.max(fromMs - (fromMs % MINUTE_MS), record.fromMs)) });
  const end = stretch.toMs < record.toMs ? { time: isoOf(stretch.toMs) } : undefined;
  const overStretch = {
    variables: { cluster, at: end, since: sinceOf(stretch.fromMs) },
    refresh: end ? undefined : version,
  };
  const marks = useQuery(MarksDocument, overStretch.variables, overStretch.refresh);

  return {
    place,
    head,
    record,
    stretch,
    timeMs,
    isTimeKnown: at?.sequence === undefined || !moment.isStale,
    isLive: Date.parse(now) - record.toMs < LIVE_WITHIN_MS,
    latestChanges: moment.data?.cluster.changes.items ?? [],
    steppedKinds,
    momentError: moment.error,
    atMoment,
    overStretch,
    untilMoment: { ...atMoment, variables: { cluster, at, since: sinceOf(Math.min(stretch.fromMs, timeMs)) } },
    marks,
  };
}
