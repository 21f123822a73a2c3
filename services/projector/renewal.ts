import { statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../analysis/index.js';
import { formatBytes, InputError } from '../kube/index.js';
import { removeDatabase, replaceDatabase } from '../log/index.js';
import { interimPathOf, isOfAnotherVersion, nextPathOf, progressAt } from './history-files.js';
import { Projector, type ProjectorOptions, UnusableHistoryError } from './projector.js';

/** What a writer finds in a cluster's folder. */
export interface FoundHistory {
  /** Of the history that answers, with the thresholds that it was made with. Absent if none can. */
  readonly projector?: Projector;
  /** Why the history must be made again. Absent if it need not. */
  readonly flaw?: string;
  /** Those that were asked for, or else those of the stored history. */
  readonly thresholds?: Thresholds;
}

function thresholdsFor({ path, thresholds }: ProjectorOptions): Thresholds | undefined {
  const stored = thresholds ?? progressAt(path)?.thresholds;
  return stored && { ...DEFAULT_THRESHOLDS, ...stored };
}

/** Or why it cannot be folded on. What another release made is left as it is, so that that release can come back. */
function openAsItIs(options: ProjectorOptions): Projector | string {
  if (isOfAnotherVersion(options.path)) return 'it was made by another version';
  const progress = progressAt(options.path);
  try {
    if (!progress) throw new UnusableHistoryError('it is missing, or cannot be read');
    if (progress.head.sequence < progress.start.sequence) throw new UnusableHistoryError('it is unfinished');
    return Projector.open({ ...options, thresholds: undefined, neverEmpties: true });
  } catch (error) {
    if (!(error instanceof UnusableHistoryError)) throw error;
    removeDatabase(options.path);
    return error.message;
  }
}

/** Opens whatever can answer, and clears away what a kill left behind. It folds nothing. */
export function findHistory(options: ProjectorOptions): FoundHistory {
  const { path, log } = options;
  const thresholds = thresholdsFor(options);
  if (!log.last()) {
    removeHistory(path);
    return { projector: Projector.open({ ...options, thresholds, neverEmpties: true }), thresholds };
  }
  const projector = openAsItIs(options);
  if (typeof projector === 'string') {
    const interim = openAsItIs({ ...options, path: interimPathOf(path) });
    return { projector: typeof interim === 'string' ? undefined : interim, flaw: projector, thresholds };
  }
  removeDatabase(interimPathOf(path));
  if (!isDeepStrictEqual(projector.head()?.thresholds, thresholds))
    return { projector, flaw: 'the thresholds have changed', thresholds };
  removeDatabase(nextPathOf(path));
  return { projector, thresholds };
}

/** A second history that filled the disk would stop the recording of every cluster. */
function requireRoom(path: string): void {
  const bytesAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const neededBytes = bytesAt(path) - bytesAt(nextPathOf(path));
  const { bavail, bsize } = statfsSync(dirname(path));
  if (bavail * bsize < neededBytes)
    throw new InputError(
      `A second history needs ${formatBytes(neededBytes)} of free disk. Grow the volume, or stop the twin and delete ${path}.`,
    );
}

/** Folds the log into a file beside the history. After a kill it goes on from where it was. */
export class Renewal {
  readonly projector: Projector;

  constructor(private readonly options: ProjectorOptions) {
    requireRoom(options.path);
    this.projector = Projector.open({ ...options, path: nextPathOf(options.path), thresholds: thresholdsFor(options) });
  }

  /** Folds the rest, and takes the place of the old history, whose writer must be closed. */
  finish(): number {
    const { path } = this.options;
    const folded = this.projector.catchUp();
    this.projector.close();
    replaceDatabase(path, nextPathOf(path));
    removeDatabase(interimPathOf(path));
    return folded;
  }
}

/** Makes the history again in one go, and says from how many records. If that fails, the old one stays. */
export function rebuildHistory(options: ProjectorOptions): number {
  removeDatabase(nextPathOf(options.path));
  const renewal = new Renewal(options);
  try {
    return renewal.finish();
  } finally {
    renewal.projector.close();
    removeDatabase(nextPathOf(options.path));
  }
}

/** For a command that is about to fold into the history. */
export function rebuildIfFlawed(options: ProjectorOptions): void {
  const { projector, flaw, thresholds } = findHistory(options);
  projector?.close();
  if (flaw) rebuildHistory({ ...options, thresholds });
}

export function removeHistory(path: string): void {
  for (const each of [interimPathOf(path), nextPathOf(path), path]) removeDatabase(each);
}
