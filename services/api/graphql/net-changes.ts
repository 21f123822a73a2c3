import { hash } from 'node:crypto';
import { isHiddenChange } from '../../kube/index.js';
import type { LogReader } from '../../log/index.js';
import type { Entry, EntryFilter } from '../../projector/index.js';
import type { RecordedView } from '../view.js';
import { essenceOf, manifestAt } from './manifests.js';

/** The pages of one diff are asked for one after another. */
const latest = new WeakMap<LogReader, { readonly question: string; readonly entries: readonly Entry[] }>();

/** Events and usage never return to what they were. */
function mayBeUndone(entry: Entry): entry is Entry & { previousSequence: number } {
  return entry.type === 'MODIFIED' && !/^Event$|Metrics$/.test(entry.subject.kind);
}

function withoutUndone(view: RecordedView, entries: readonly Entry[]): Entry[] {
  const sequences = entries.filter(mayBeUndone).flatMap((entry) => [entry.previousSequence, entry.sequence]);
  // In the log's order, so that each compressed segment is opened once.
  const digests = new Map(
    sequences
      .sort((a, b) => a - b)
      .map((sequence) => [sequence, hash('sha1', JSON.stringify(essenceOf(manifestAt(view, sequence) ?? sequence)))]),
  );
  const hasHiddenChange = ({ subject, previousSequence: after, sequence: upTo }: Entry): boolean =>
    view.history.editsOf(subject, { after, upTo }).some(({ fields }) => fields.some(isHiddenChange));
  return entries.filter(
    (entry) =>
      !mayBeUndone(entry) ||
      digests.get(entry.sequence) !== digests.get(entry.previousSequence) ||
      hasHiddenChange(entry),
  );
}

/** One entry for each object that differs. A node that was cordoned and uncordoned again does not. */
export function netChanges(view: RecordedView, filter: EntryFilter, since: number): readonly Entry[] {
  const question = JSON.stringify([view.history.position.sequence, since, filter]);
  const known = latest.get(view.log);
  if (known?.question === question) return known.entries;
  const entries = withoutUndone(view, view.history.netEntries(filter, since));
  latest.set(view.log, { question, entries });
  return entries;
}
