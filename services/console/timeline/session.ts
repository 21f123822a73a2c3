import { type Context, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { HOUR_MS, MINUTE_MS } from '../../kube/index.js';
import { request } from '../api/client.js';
import {
  type At,
  type ChangeFilter,
  type ChangeLineFragment,
  type HeadQuery,
  MarksDocument,
  type MarksQuery,
  MomentDocument,
  SightDocument,
} from '../api/generated/operations.js';
import { type Loading, useLoad, useQuery, useThrottled } from '../api/use-query.js';
import { clamp, isoOf } from '../format.js';
import { atOf, type Place, takesNamespace } from '../place.js';

type Gap = HeadQuery['cluster']['coverage']['gaps'][number];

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
  /** The server's clock. */
  readonly nowMs: number;
  /** Why the twin has stopped answering, if it has. */
  readonly lostContact?: string;
  /** Those around the moment, in kinds that findings rest on. */
  readonly gaps: readonly Gap[];
  /** Why silence at this moment is no all-clear, and the namespaces that exist. Absent until that is known. */
  readonly sight?: { readonly blindSpots: readonly string[]; readonly namespaces?: readonly string[] };
  /** The record is still growing. */
  readonly isLive: boolean;
  /** The last changes at or before the moment, newest first. */
  readonly latestChanges: readonly ChangeLineFragment[];
  /** Set when the address names a moment that the record does not have. */
  readonly momentError?: Error;
  readonly atMoment: Scope<{ cluster: string; at?: At }>;
  readonly overStretch: Scope<{ cluster: string; at?: At; since: At }>;
  /** From the start of the stretch to the moment. */
  readonly untilMoment: Scope<{ cluster: string; at?: At; since: At }>;
  readonly marks: Loading<MarksQuery>;
}

/** Measurements and heartbeats come all the time, and would bury the other changes. */
export const WITHOUT_USAGE: ChangeFilter = { exceptKinds: ['NodeMetrics', 'PodMetrics', 'Lease'] };

const DEFAULT_SPAN_MS = 6 * HOUR_MS;
/** A watching twin writes at least every 5 s. */
const LIVE_WITHIN_MS = 20_000;
const CAPTION_PAUSE_MS = 500;
const SIGHT_PAUSE_MS = 1000;

export const SessionContext: Context<Session | undefined> = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('A view was rendered before its cluster was loaded.');
  return session;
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

function useSight(cluster: string, place: Place, refresh: unknown): Session['sight'] {
  const { at, namespace } = place;
  const variables = {
    cluster,
    at: atOf(useThrottled(at, SIGHT_PAUSE_MS)),
    namespace,
    withNamespaces: takesNamespace(place),
  };
  const load = async (signal: AbortSignal): Promise<Session['sight'] & Pick<Place, 'namespace'>> => ({
    ...(await request(SightDocument, variables, signal)).cluster,
    namespace,
  });
  const { data, error } = useLoad(JSON.stringify(variables), load, refresh);
  return !error && data?.namespace === namespace ? data : undefined;
}

export function useSessionOf(place: Place, { cluster: head, now }: HeadQuery, lostContact?: string): Session {
  const cluster = head.name;
  const at = atOf(place.at);
  const record = { fromMs: Date.parse(head.coverage.from), toMs: Date.parse(head.time) };
  const stretch = stretchOf(place, record);
  // A twin that has gone blind reports it although its sequence stands still.
  const version = `${head.sequence} ${Math.floor(Date.parse(now) / LIVE_WITHIN_MS)}`;
  const atMoment = { variables: { cluster, at }, refresh: at ? undefined : version };

  // The time of a sequence is needed at once. For a time, the answer is only the caption.
  const lagging = atOf(useThrottled(place.at, CAPTION_PAUSE_MS));
  const asked = at?.time && lagging?.time ? lagging : at;
  const moment = useQuery(MomentDocument, { cluster, at: asked, filter: WITHOUT_USAGE }, atMoment.refresh);
  const timeMs = at ? Date.parse(at.time ?? '') || Date.parse(moment.data?.cluster.time ?? head.time) : record.toMs;

  // Whole minutes, so that a stretch that slides with a live cluster is not a new question at every change.
  const sinceOf = (fromMs: number): At => ({ time: isoOf(Math.max(fromMs - (fromMs % MINUTE_MS), record.fromMs)) });
  const end = stretch.toMs < record.toMs ? { time: isoOf(stretch.toMs) } : undefined;
  const overStretch = {
    variables: { cluster, at: end, since: sinceOf(stretch.fromMs) },
    refresh: end ? undefined : version,
  };
  const marks = useQuery(MarksDocument, overStretch.variables, overStretch.refresh);
  const sight = useSight(cluster, place, atMoment.refresh);

  return {
    place,
    head,
    record,
    stretch,
    timeMs,
    isTimeKnown: at?.sequence === undefined || !moment.isStale,
    nowMs: Date.parse(now),
    lostContact,
    gaps: head.coverage.gaps.filter(
      ({ from, to, minor }) => !minor && Date.parse(from) <= timeMs && (!to || Date.parse(to) > timeMs),
    ),
    sight,
    isLive: Date.parse(now) - record.toMs < LIVE_WITHIN_MS,
    latestChanges: moment.data?.cluster.changes.items ?? [],
    momentError: moment.error,
    atMoment,
    overStretch,
    untilMoment: { ...atMoment, variables: { cluster, at, since: sinceOf(Math.min(stretch.fromMs, timeMs)) } },
    marks,
  };
}

/** The page follows the present, and cannot reach it. */
export function isOutdated({ place, lostContact }: Session): boolean {
  return lostContact !== undefined && !place.at;
}

/** Finding nothing wrong at this moment means that nothing is. */
export function isInFullSight(session: Session): boolean {
  const { sight, gaps, timeMs, record } = session;
  return sight?.blindSpots.length === 0 && gaps.length === 0 && timeMs <= record.toMs && !isOutdated(session);
}
