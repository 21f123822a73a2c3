import { createPatch } from 'rfc6902';
import { bareKind, customGroupOf, InputError, requireKind } from '../../../kube/index.js';
import { isObjectChange, type LogRecord, type ObjectChange } from '../../../log/index.js';
import { LIMITS } from '../../limits.js';
import { outsideLog, sequenceSince } from '../../view.js';
import { entryFilterOf } from '../change-filter.js';
import type { Resolvers } from '../generated/schema.js';
import { manifestAt, manifestField } from '../manifests.js';
import { netChanges } from '../net-changes.js';
import { cursorOf, page, resume } from '../paging.js';
import type { ChangeParent } from '../parents/core.js';
import { changeIn } from '../subjects.js';
import { summaryOf } from '../summaries/summary.js';

function recordIn({ view, entry }: ChangeParent): LogRecord & ObjectChange {
  const record = view.log.get(entry.sequence);
  if (record && isObjectChange(record)) return record;
  throw new InputError(`Retention has just removed sequence ${entry.sequence}. Ask again.`);
}

export const resolvers: Resolvers = {
  Cluster: {
    object: (view, { kind: spelling, namespace, name }, context) => {
      const { kind, namespaced: isNamespaced } = requireKind(view.history, spelling);
      if (isNamespaced && namespace === undefined)
        throw new InputError(`A ${kind} is in a namespace: pass "namespace".`);
      const entry = view.history.currentEntry({ kind, namespace: isNamespaced ? namespace : undefined, name });
      return entry && manifestField(view, entry.sequence, context);
    },
    changes: (asked, { since, filter, newestFirst, first, after }) => {
      const { view, place } = resume(asked, { first, after });
      const wanted = entryFilterOf(view.history, filter);
      // What retention kept from before its baseline are last versions, not changes.
      const whole = { after: sequenceSince(view, since) ?? view.log.baseline()?.position.sequence };
      const rest = place === undefined ? {} : newestFirst ? { upTo: place - 1 } : { after: place };
      const entries = view.history.entries(wanted, { ...whole, ...rest, newestFirst, limit: first + 1 });
      const last = entries.slice(0, first).at(-1);
      return {
        items: entries.slice(0, first).map((entry) => changeIn(view, entry)),
        pageInfo: { endCursor: last && cursorOf(view, last.sequence), hasNextPage: entries.length > first },
        // Counting reads the whole range, so it waits until it is asked for.
        get totalCount(): number {
          return view.history.countEntries(wanted, whole);
        },
      };
    },
    diff: (asked, { since, filter, ...paging }) =>
      page(
        asked,
        paging,
        (view) => {
          const from = sequenceSince(view, since);
          if (from === undefined && view.log.baseline()) throw outsideLog(view.history, '"since"');
          return netChanges(view, entryFilterOf(view.history, filter), from ?? 0);
        },
        changeIn,
      ),
  },
  Ref: {
    kind: ({ kind }) => bareKind(kind),
    group: ({ kind }) => customGroupOf(kind),
  },
  Change: {
    sequence: ({ entry }) => entry.sequence,
    time: ({ entry }) => entry.timeMs,
    type: ({ entry }) => entry.type,
    subject: ({ entry }) => entry.subject,
    summary: (change) => {
      const { view, entry } = change;
      const previous = entry.type === 'MODIFIED' ? manifestAt(view, entry.previousSequence) : undefined;
      return summaryOf({ ...recordIn(change), type: entry.type, previous });
    },
    actor: (change) => recordIn(change).actor,
    inferred: (change) => recordIn(change).inferred ?? false,
    listed: (change) => recordIn(change).listed ?? false,
    patch: (change, _arguments, { allowance }) => {
      allowance.spendValues(LIMITS.valuesPerManifest);
      const previous = manifestAt(change.view, change.entry.previousSequence);
      return previous && createPatch(previous, recordIn(change).object);
    },
    object: ({ view, entry }, _arguments, context) => manifestField(view, entry.sequence, context),
  },
};
