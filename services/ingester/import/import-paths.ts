import { createHash } from 'node:crypto';
import { countOf, DAY_MS, InputError, listOf } from '../../kube/index.js';
import type { RecordingChoices } from '../record/choices.js';
import { AUDIT_POLICY_ADVICE } from './audit/request.js';
import type { ClusterSummary } from './cluster-import.js';
import type { Snapshot } from './dumps/apply.js';
import type { Collection } from './dumps/collector.js';
import { type Dating, dateOf } from './dumps/dating.js';
import { Store } from './dumps/dump.js';
import { snapshotsOf } from './dumps/snapshots.js';
import { FileError, USABLE_DUMP } from './errors.js';
import type { Bytes } from './files/bytes.js';
import type { InputFile } from './files/unpack.js';
import { Inputs, type Progress } from './files/walk.js';
import { Merge, type MergeOptions } from './merge.js';
import { NOT_TEXT, reasonToSkip, startsAsDump } from './skipping.js';
import { CUT_SHORT, Source, type Unusable, WITHOUT_BODIES } from './source.js';
import { increment, type PassedOver, Tally } from './tally.js';

export interface ImportOptions extends MergeOptions {
  /** When the newest dump was taken. */
  readonly timeMs?: number;
  readonly stdin?: Bytes;
  readonly onProgress?: (progress: Progress) => void;
}

export interface ImportSummary {
  readonly clusters: readonly ClusterSummary[];
  readonly filesByFormat: Readonly<Record<string, number>>;
  /** Every version counts. */
  readonly objectsByKind: Readonly<Record<string, number>>;
  readonly snapshots: number;
  readonly passedOver: readonly PassedOver[];
  readonly warnings: readonly string[];
}

const REFUSALS: Readonly<Record<Unusable, string>> = {
  table: `this is a table, which lacks the requests, owners and rules that answers need. Save the objects with:\n  ${USABLE_DUMP}`,
  description: `of "kubectl describe", only nodes and pods can be read. Save the objects with:\n  ${USABLE_DUMP}`,
  'audit log': `this audit log has no response bodies, so it does not show the objects.\n${AUDIT_POLICY_ADVICE}`,
};
const PASSED_OVER: Readonly<Record<Unusable, string>> = {
  table: 'tables',
  description: 'descriptions of things other than nodes and pods',
  'audit log': 'audit events without bodies',
};

/** Reads every file once. Dumps are read to their end; recordings and audit logs wait at their first line. */
class Reading implements Collection {
  readonly dumps: Collection['dumps'] = [];
  readonly store: Store = new Store();
  readonly tally: Tally = new Tally();
  readonly waiting: Source[] = [];
  readonly digests: string[] = [];
  /** What to say if nothing at all is usable. */
  refusal?: InputError;

  constructor(readonly choices: RecordingChoices) {}

  async visit(file: InputFile): Promise<boolean> {
    const reason = reasonToSkip(file);
    if (reason) {
      this.tally.passOver('file', reason, file.name);
      if (file.named && reason === NOT_TEXT) {
        const advice = 'Text must be UTF-8, or UTF-16 with a byte-order mark; archives tar, gzip or zip.';
        this.refusal ??= new FileError(
          file.name,
          undefined,
          `this is not text, nor an archive that can be read. ${advice}`,
        );
      }
      return false;
    }
    const source = new Source(file, this);
    try {
      await source.fill();
    } catch (error) {
      // An audit log in a bundle was copied while it was being written, so its last line is often cut.
      const isNoLoss = !source.hasObjects && (source.unusable.has('audit log') || !startsAsDump(file));
      if (file.named || !isNoLoss || !(error instanceof InputError)) throw error;
    }
    if (source.next) this.waiting.push(source);
    else if (source.formats.size > 0) this.count(source);
    else this.refuse(source, file.named);
    return source.next !== undefined;
  }

  count(source: Source): void {
    this.digests.push(source.digest());
    for (const format of source.formats) increment(this.tally.filesByFormat, format);
  }

  private refuse({ name, unusable: [what] }: Source, named: boolean): void {
    this.tally.passOver('file', what ? PASSED_OVER[what] : 'no Kubernetes objects', name);
    if (!what) return;
    const refusal = new FileError(name, undefined, REFUSALS[what]);
    if (named) throw refusal;
    this.refusal ??= refusal;
  }
}

function doubtAbout({ timeMs, doubt }: Dating, nowMs: number): string | undefined {
  if (timeMs === 0) return 'The dump shows no time, so it was dated now.';
  return timeMs > nowMs + DAY_MS ? 'The dump shows a time in the future, and was dated by it.' : doubt;
}

function timedSnapshots(
  { dumps, store, tally, waiting }: Reading,
  { timeMs, partial = false }: ImportOptions,
): Snapshot[] {
  const joined = snapshotsOf(dumps);
  if (timeMs !== undefined && joined.length === 0) {
    tally.warnings.add('--time was not used: recordings and audit logs carry their own times.');
  }
  const nowMs = Date.now();
  return joined.map((dump) => {
    for (const lack of dump.lacks) tally.warnings.add(lack);
    const isLast = dump === joined.at(-1);
    const isEnd = isLast && dump.sequel.length === 0;
    // Only the end of a history can be moved on without passing something else.
    const mayBeLater = isEnd && waiting.length === 0;
    const shown = dateOf([...dump.entries.values()], mayBeLater ? nowMs : 0);
    const doubt = doubtAbout(mayBeLater ? shown : { timeMs: shown.timeMs }, nowMs);
    if (timeMs === undefined && doubt) tally.warnings.add(`${doubt} "twin import --time" says when it was taken.`);
    const ownMs = isEnd ? (timeMs ?? shown.timeMs) : Math.min(shown.timeMs, timeMs ?? Infinity);
    return { dump, store, partial, timeMs: ownMs || (timeMs ?? nowMs), untilMs: isLast ? timeMs : undefined };
  });
}

function holesIn(passedOver: readonly PassedOver[]): string[] {
  return passedOver.flatMap(({ reason, count, examples }) => {
    if (reason === CUT_SHORT)
      return `${countOf(count, 'audit event was', 'audit events were')} cut short, so this history has holes.`;
    if (reason !== WITHOUT_BODIES) return [];
    return `Some writes, as to ${listOf(examples)}, were logged without their bodies, so this history has holes there.`;
  });
}

function nothingToImport({ refusal, tally }: Reading, paths: readonly string[]): InputError {
  const passed = tally.passedOver.map(({ count, unit, reason }) => `${countOf(count, unit)} (${reason})`);
  const where = paths.length === 1 && paths[0] !== '-' ? paths[0] : 'the input';
  return (
    refusal ??
    new InputError(
      `There is nothing to import in ${where}${passed.length > 0 ? `, only ${passed.join(', ')}` : ''}. ` +
        `A usable dump comes from:\n  ${USABLE_DUMP}`,
    )
  );
}

/** Of the contents alone, so that other names, orders and archives give the same. */
function digestOf({ digests }: Reading, { timeMs }: ImportOptions, hasSnapshots: boolean): string {
  const parts = [...new Set(digests)].sort();
  return createHash('sha256')
    .update(JSON.stringify([parts, hasSnapshots ? timeMs : undefined]))
    .digest('hex');
}

/** Imports files, folders, archives and `-` (stdin), of any format that the twin reads. All is kept, or nothing. */
export async function importPaths(paths: readonly string[], options: ImportOptions): Promise<ImportSummary> {
  const reading = new Reading(options);
  const { tally, waiting } = reading;
  const inputs = new Inputs(tally, () => options.stdin ?? process.stdin, options.onProgress);
  const merge = new Merge(waiting, tally, options);
  try {
    await inputs.visit(paths, (file) => reading.visit(file));
    if (waiting.length === 0 && tally.objectsByKind.size === 0 && options.timeMs === undefined) {
      throw nothingToImport(reading, paths);
    }
    const snapshots = timedSnapshots(reading, options);
    await merge.play(snapshots);
    for (const source of waiting) reading.count(source);
    const isBlank = merge.clusters.every(({ isBlank }) => isBlank);
    if (isBlank) throw nothingToImport(reading, paths);

    const digest = digestOf(reading, options, snapshots.length > 0);
    for (const cluster of merge.clusters) await cluster.prepare(digest, snapshots.length > 0);
    const clusters: ClusterSummary[] = [];
    for (const cluster of merge.clusters) clusters.push(await cluster.commit());
    const { passedOver } = tally;
    if (waiting.length > 0) for (const hole of holesIn(passedOver)) tally.warnings.add(hole);
    return {
      clusters,
      filesByFormat: Object.fromEntries(tally.filesByFormat),
      objectsByKind: Object.fromEntries(tally.objectsByKind),
      snapshots: snapshots.length,
      passedOver,
      warnings: [...tally.warnings],
    };
  } finally {
    inputs.close();
    for (const cluster of merge.clusters) await cluster.drop();
  }
}
