import { apiGroupOf, formatTime, gapCaveats, kindsOf, listOf } from '../../kube/index.js';
import type { Sight } from '../access/sight.js';
import type { Context } from '../context.js';
import { type RecordedView, viewAt } from '../view.js';
import type { Address } from './address.js';
import { StatusError } from './protocol.js';

/** The cluster that an address names. */
export interface Scene {
  readonly view: RecordedView;
  /** Absent for a caller who may read everything. */
  readonly sight?: Sight;
  /** Ages count up to this. */
  readonly timeMs: number;
  /** What a watch does here. */
  readonly motion: 'live' | 'still' | 'replay';
}

/** The one place where this door gets its history. */
export function sceneAt(context: Context, { cluster, at, speed }: Address, playedMs: number = 0): Scene {
  const newest = context.newest(cluster);
  const sight = context.sightOf(newest);
  if (!at) {
    const { nowMs, history } = newest;
    const isSilent = nowMs !== undefined && nowMs > history.position.timeMs;
    return {
      view: isSilent ? viewAt(newest, { time: nowMs }) : newest,
      sight,
      timeMs: nowMs ?? history.position.timeMs,
      motion: 'live',
    };
  }
  const view = viewAt(newest, at);
  const fromMs = 'time' in at ? at.time : view.history.position.timeMs;
  if (!speed) return { view, sight, timeMs: fromMs, motion: 'still' };
  const endMs = Math.max(newest.nowMs ?? 0, newest.history.position.timeMs, fromMs);
  const timeMs = Math.min(fromMs + Math.floor(playedMs * speed), endMs);
  return { view: viewAt(newest, { time: timeMs }), sight, timeMs, motion: 'replay' };
}

/** Why what is served of a kind may be less than there was. */
export function doubtsAbout({ view: { history }, timeMs }: Scene, kind: string, namespace?: string): string[] {
  const { namespaces } = history.recording();
  const isWatched = !namespaces || (namespace !== undefined && namespaces.includes(namespace));
  return [
    ...gapCaveats(history, timeMs, timeMs, [kind]),
    ...(kind === 'Secret' ? ['The twin keeps only the metadata of Secrets.'] : []),
    ...(isWatched ? [] : [`The twin watched only ${listOf(namespaces)}.`]),
  ];
}

export function notRecorded(scene: Scene, group: string, plural: string = ''): StatusError {
  const { history } = scene.view;
  const name = `${plural}${group && `.${group}`}`;
  const { kind } =
    kindsOf(history).find((info) => info.plural === plural && apiGroupOf(info.apiVersion) === group) ?? {};
  const { reason } = history.recording().omissions?.find((omission) => omission.kind === kind) ?? {};
  return new StatusError(
    'NotFound',
    `The twin did not record ${name} ${whereAndWhen(scene)}${reason ? `: ${reason}` : ''}.`,
  );
}

/** `in cluster "prod" at 2026-03-01T14:05:00Z` */
export function whereAndWhen({ view, timeMs }: Scene): string {
  return `in cluster "${view.history.cluster}" at ${formatTime(timeMs)}`;
}

/** Objects keep the cluster's resource versions, so the twin's own, which are sequences, lie in a range apart. */
const FIRST_VERSION = 9e15;

export function versionOf(sequence: number): string {
  return String(FIRST_VERSION + sequence);
}

/** Undefined for a version that the cluster gave. */
export function sequenceIn(version: string): number | undefined {
  return /^900\d{13}$/.test(version) ? Number(version) - FIRST_VERSION : undefined;
}
