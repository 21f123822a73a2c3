import {
  conditionOf,
  type Fields,
  fieldsOf,
  formatDuration,
  formatTime,
  itemsOf,
  listOf,
  MINUTE_MS,
  textOf,
  timeMsOf,
} from '../../../kube/index.js';
import { newestPastMs } from './past.js';

/** A kubelet reports its node every 5 minutes, so sound clocks give heartbeats that lie closer together than this. */
const MOST_HEARTBEAT_SPREAD_MS = 6 * MINUTE_MS;
/** Long enough for a lasting fault to count, and too short for a recent one to lapse. */
const ASSUMED_FAULT_AGE_MS = 10 * MINUTE_MS;
const SAME_EPISODE_MS = MINUTE_MS;
const WANTED_CONDITIONS: ReadonlySet<unknown> = new Set(['Ready', 'Available', 'Progressing', 'PodScheduled']);
const RENEWED_KINDS: ReadonlySet<unknown> = new Set(['Lease', 'NodeMetrics', 'PodMetrics']);

/** What one object tells of when its dump was taken. */
export interface Clues {
  /** The newest moment that it shows as past, or 0. */
  readonly pastMs: number;
  /** The node by whose clock it tells the time, but for its metadata. */
  readonly node?: string;
  /** The newest moment in its metadata, which is by the API server's clock. */
  readonly serverMs: number;
  /**
   * Its newest moment is a `pulse` that would have been renewed by now, a `fault`'s start, a pod's `progress`, or
   * worked out from the `ages` that kubectl printed.
   */
  readonly sign?: 'pulse' | 'fault' | 'progress' | 'ages';
}

function nodeOf({ kind, metadata, spec, source, deprecatedSource }: Fields): string | undefined {
  if (kind === 'Pod') return textOf(fieldsOf(spec).nodeName);
  if (kind === 'Event') return textOf(fieldsOf(source ?? deprecatedSource).host);
  return kind === 'Node' || kind === 'Lease' || kind === 'NodeMetrics' ? textOf(fieldsOf(metadata).name) : undefined;
}

function signOf({ kind, metadata, status: value }: Fields, pastMs: number): Clues['sign'] {
  const status = fieldsOf(value);
  const ready = conditionOf(status, 'Ready');
  const isReady = ready?.status === 'True';
  if (RENEWED_KINDS.has(kind) || (kind === 'Node' && isReady && ready.lastHeartbeatTime)) return 'pulse';
  const goneByMs = timeMsOf(fieldsOf(metadata).deletionTimestamp) ?? Infinity;
  if (goneByMs < pastMs + ASSUMED_FAULT_AGE_MS) return 'fault';
  if (kind === 'Pod' && (isReady || status.phase === 'Succeeded')) return 'progress';
  const lacks = itemsOf(status.conditions).some(({ type, status }) => WANTED_CONDITIONS.has(type) && status !== 'True');
  return lacks || status.phase === 'Pending' ? 'fault' : undefined;
}

export function cluesIn(object: Fields): Clues {
  const pastMs = newestPastMs(object);
  const node = nodeOf(object);
  const serverMs = node === undefined ? pastMs : newestPastMs({ metadata: object.metadata });
  return { pastMs, node, serverMs, sign: signOf(object, pastMs) };
}

type Witness = Clues & { readonly kind: string };

function newestOf(witnesses: readonly Witness[], timeOf: (witness: Witness) => number | false): number {
  return witnesses.reduce((newestMs, witness) => Math.max(newestMs, timeOf(witness) || 0), 0);
}

/** The nodes whose heartbeats are later than both the API server and at least half of the ready nodes allow. */
function nodesAhead(witnesses: readonly Witness[]): Set<string> {
  const heardMs = new Map<string, number>();
  for (const { kind, node, pastMs } of witnesses) {
    if (node && (kind === 'Node' || kind === 'Lease')) heardMs.set(node, Math.max(heardMs.get(node) ?? 0, pastMs));
  }
  const beats = witnesses
    .flatMap(({ kind, sign, node = '' }) => (kind === 'Node' && sign === 'pulse' ? (heardMs.get(node) ?? []) : []))
    .sort((a, b) => a - b);
  const medianMs = beats[(beats.length - 1) >> 1] ?? Infinity;
  const agreedMs = Math.max(
    medianMs,
    newestOf(witnesses, ({ serverMs }) => serverMs),
  );
  return new Set([...heardMs].flatMap(([node, timeMs]) => (timeMs > agreedMs + MOST_HEARTBEAT_SPREAD_MS ? node : [])));
}

export interface Dating {
  /** 0 if the dump shows no time. */
  readonly timeMs: number;
  readonly doubt?: string;
}

/**
 * When a dump was taken. Without a heartbeat, its newest moment may be the start of the very fault that it was taken
 * for, which would then pass as a blip. If nothing else was under way, the fault is taken to have lasted.
 */
export function dateOf(witnesses: readonly Witness[], latestMs: number): Dating {
  const ahead = nodesAhead(witnesses);
  const newestMs = newestOf(witnesses, ({ node = '', pastMs, serverMs }) => (ahead.has(node) ? serverMs : pastMs));
  if (ahead.size > 0) {
    const doubt = `The clock of ${listOf([...ahead])} seems to run ahead, and was not used to date the dump.`;
    return { timeMs: newestMs, doubt };
  }
  const isRecent = (wanted: Clues['sign']): boolean =>
    witnesses.some(({ sign, pastMs }) => sign === wanted && pastMs > 0 && newestMs - pastMs <= SAME_EPISODE_MS);
  const shows = (wanted: Clues['sign']): boolean => witnesses.some(({ sign }) => sign === wanted);
  if (shows('pulse')) return { timeMs: newestMs };
  const undated = `Nothing in the dump shows when it was taken, only that it was after ${formatTime(newestMs)}`;
  if (shows('ages')) return { timeMs: newestMs, doubt: `${undated}. Its ages were counted back from then.` };
  if (!isRecent('fault')) return { timeMs: newestMs };
  const timeMs = Math.min(newestMs + ASSUMED_FAULT_AGE_MS, latestMs);
  if (isRecent('progress') || timeMs <= newestMs) {
    return { timeMs: newestMs, doubt: `${undated}. It was dated then, so what began then does not count as a fault.` };
  }
  const later = formatDuration(timeMs - newestMs);
  return { timeMs, doubt: `${undated}, when a fault began. It was dated ${later} later, so durations are a guess.` };
}
