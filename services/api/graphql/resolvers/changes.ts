import { createPatch } from 'rfc6902';
import {
  bareKind,
  customGroupOf,
  type Edit,
  type FieldChange,
  fieldChangesBetween,
  InputError,
  isHiddenChange,
  type Manifest,
  requireKind,
} from '../../../kube/index.js';
import { isObjectChange, type LogRecord, type ObjectChange } from '../../../log/index.js';
import { LIMITS } from '../../limits.js';
import { outsideLog, sequenceSince } from '../../view.js';
import { entryFilterOf } from '../change-filter.js';
import type { Resolvers } from '../generated/schema.js';
import { isWithheld, manifestAt, manifestField } from '../manifests.js';
import { netChanges } from '../net-changes.js';
import { keptPage, logPage, resume } from '../paging.js';
import type { ChangeParent } from '../parents/core.js';
import { changeIn } from '../subjects.js';
import { summaryOf } from '../summaries/summary.js';

function recordIn({ view, entry }: ChangeParent): LogRecord & ObjectChange {
  const record = view.log.get(entry.sequence);
  if (record && isObjectChange(record)) return record;
  throw new InputError(`Retention has just removed sequence ${entry.sequence}. Ask again.`);
}

/** The edits within a net difference. They, and not the status that followed them, are what it is about. */
function netEditsOf({ view, entry, net }: ChangeParent): Edit[] {
  return net ? view.history.editsOf(entry.subject, { after: entry.previousSequence, upTo: entry.sequence }) : [];
}

function fieldsOf(change: ChangeParent, previous: Manifest | undefined): readonly FieldChange[] {
  const { object, fields } = recordIn(change);
  if (!previous || (fields && !change.net)) return fields ?? [];
  const hidden = netEditsOf(change).flatMap((edit) => edit.fields.filter(isHiddenChange));
  return [...fieldChangesBetween(previous, object), ...hidden];
}

export const resolvers: Resolvers = {
  Cluster: {
    object: (view, { kind: spelling, namespace, name }, context) => {
      const { kind, namespaced: isNamespaced } = requireKind(view.history, spelling);
      if (isNamespaced && namespace === undefined)
        throw new InputError(`A ${kind} is in a namespace: pass "namespace".`);
      const objection = context.sightOf(view)?.objectionTo(kind, isNamespaced ? namespace : undefined, name);
      if (objection) throw objection;
      const entry = view.history.currentEntry({ kind, namespace: isNamespaced ? namespace : undefined, name });
      return entry && manifestField(view, entry.sequence, context);
    },
    changes: (asked, { since, filter, newestFirst, first, after }) => {
      const { view, place } = resume(asked, { first, after });
      const wanted = entryFilterOf(view.history, filter);
      // What retention kept from before its baseline are last versions, not changes.
      const range = { after: sequenceSince(view, since) ?? view.log.baseline()?.position.sequence, newestFirst };
      return logPage(
        view,
        { ...range, first, place },
        (part) => view.history.entries(wanted, part),
        (entry) => changeIn(view, entry),
        (whole) => view.history.countEntries(wanted, whole),
      );
    },
    edits: (asked, { since, filter, first, after }) => {
      const { view, place } = resume(asked, { first, after });
      const wanted = entryFilterOf(view.history, filter);
      const range = { after: sequenceSince(view, since), newestFirst: true };
      return logPage(
        view,
        { ...range, first, place },
        (part) => view.history.edits(wanted, part),
        (edit) => edit,
        (whole) => view.history.countEdits(wanted, whole),
      );
    },
    diff: (asked, { since, filter, ...paging }) =>
      keptPage(
        asked,
        { field: 'diff', since, filter, ...paging },
        (view) => {
          const from = sequenceSince(view, since);
          if (from === undefined && view.log.baseline()) throw outsideLog(view.history, '"since"');
          return netChanges(view, entryFilterOf(view.history, filter), from ?? 0);
        },
        (view, entry) => ({ ...changeIn(view, entry), net: true }),
      ),
  },
  Ref: {
    kind: ({ kind }) => bareKind(kind),
    group: ({ kind }) => customGroupOf(kind),
  },
  Edit: { time: ({ timeMs }) => timeMs },
  Change: {
    sequence: ({ entry }) => entry.sequence,
    time: ({ entry }) => entry.timeMs,
    type: ({ entry }) => entry.type,
    subject: ({ entry }) => entry.subject,
    summary: (change) => {
      const { view, entry } = change;
      const previous = entry.type === 'MODIFIED' ? manifestAt(view, entry.previousSequence) : undefined;
      return summaryOf({ ...recordIn(change), type: entry.type, previous, fields: fieldsOf(change, previous) });
    },
    actor: (change) => {
      const { user, actor } = netEditsOf(change).at(-1) ?? recordIn(change);
      return user ?? actor;
    },
    inferred: (change) => recordIn(change).inferred ?? false,
    listed: (change) => recordIn(change).listed ?? false,
    patch: (change, _arguments, context) => {
      context.allowance.spendValues(LIMITS.valuesPerManifest);
      if (isWithheld(change.view, change.entry.subject, context)) return null;
      const previous = manifestAt(change.view, change.entry.previousSequence);
      return previous && createPatch(previous, recordIn(change).object);
    },
    object: ({ view, entry }, _arguments, context) => manifestField(view, entry.sequence, context),
  },
};
