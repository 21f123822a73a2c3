import { InputError } from '../kube/index.js';

/** The data was written by a later release. Nothing has been changed. */
export class NewerFormatError extends InputError {
  override readonly name: string = 'NewerFormatError';

  constructor(source: string, found: number, supported: number) {
    super(`${source} has format ${found}, and this release reads formats up to ${supported}. Upgrade cluster-twin.`);
  }
}

/** A reader met data that no writer of this release has opened yet. */
export class OlderFormatError extends InputError {
  override readonly name: string = 'OlderFormatError';

  constructor(path: string) {
    super(`${path} is not in this release's format yet. Run "twin rebuild" or "twin serve" on its data folder.`);
  }
}

export class DataLockedError extends InputError {
  override readonly name: string = 'DataLockedError';

  constructor(folder: string) {
    super(`Another twin is writing to ${folder}. Stop it first, or choose another folder with --data.`);
  }
}

/** Part of a log cannot be trusted. None of that part is ever returned. */
export class DamagedLogError extends InputError {
  override readonly name: string = 'DamagedLogError';

  constructor(
    path: string,
    readonly problem: string,
  ) {
    super(`The log ${path} is damaged: ${problem}. Restore the cluster from a backup, or run "twin repair".`);
  }
}

export class DiskFullError extends InputError {
  override readonly name: string = 'DiskFullError';

  constructor(path: string, cause: unknown) {
    super(`The disk is full: ${path} cannot grow. Free some space, or keep less history.`, { cause });
  }
}

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

/** SQLite found that a file is not what it wrote. */
export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error));
}

/** SQLite's own errors name neither the file nor a remedy. */
export function explained(error: unknown, path: string): unknown {
  if (isCorruption(error)) return new DamagedLogError(path, 'SQLite cannot read its pages');
  if (codeOf(error) === 'SQLITE_FULL') return new DiskFullError(path, error);
  if (!codeOf(error).startsWith('SQLITE_IOERR')) return error;
  const causes = 'The disk may be full, over its quota, or failing';
  return new InputError(`${path} cannot be read or written (${codeOf(error)}). ${causes}.`, { cause: error });
}

/** Another writer has taken this cluster's topic over. Trying again would only fence that one in turn. */
export class WriterFencedError extends InputError {
  override readonly name: string = 'WriterFencedError';

  constructor(cluster: string) {
    super(`A newer ingester has taken over the cluster "${cluster}", so this one stops. Run one for each cluster.`);
  }
}

/** The topic does not continue the log that was read from it or written to it. */
export class TopicReplacedError extends InputError {
  override readonly name: string = 'TopicReplacedError';

  constructor(topic: string) {
    super(
      `The Kafka topic ${topic} does not continue the log that is held here: it was made again, or lost records. ` +
        "Restart its ingester. On each server, move the cluster's folder out of the data folder to start afresh.",
    );
  }
}
