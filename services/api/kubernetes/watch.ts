import type { Entry } from '../../projector/index.js';
import type { Feed } from '../feed.js';
import { isSet } from './address.js';
import { objectsAfter, type Reading, viewAtSequence } from './list.js';
import { Manifests } from './manifests.js';
import { watchEvent } from './protocol.js';
import { type Scene, sequenceIn, versionOf } from './scene.js';

const RECORDS_PER_READ = 2000;
const NEXT_PULL: Readonly<Record<Scene['motion'], Feed['next']>> = { live: 'idle', replay: 100, still: 30_000 };

/** Present until the objects that exist have all been sent. */
type Opening = { readonly afterKey: string } | undefined;

function beginning({ scene, selection, query }: Reading): [sequence: number | undefined, Opening] {
  const version = query.get('resourceVersion') || '0';
  const present = scene.view.history.position.sequence;
  if (query.has('sendInitialEvents') ? isSet(query, 'sendInitialEvents') : version === '0')
    return [present, { afterKey: '' }];
  const sequence = sequenceIn(version);
  if (sequence !== undefined) return [sequence, undefined];
  // A version from the cluster has no place in the log, unless it is that of the one object which is watched.
  const [only] = selection.name === undefined ? [] : objectsAfter(scene.view, selection, '');
  const isCurrent = only?.served && JSON.parse(only.served.json).metadata.resourceVersion === version;
  return [isCurrent || version === '0' || scene.motion === 'still' ? present : undefined, undefined];
}

/** To a watch, an object comes when it begins to be selected, and goes when it ceases to be. */
function eventOf({ scene, selection, form }: Reading, { type, sequence, previousSequence }: Entry): string | undefined {
  const manifests = Manifests.of(scene.view.log);
  const selectedAt = (at: number | undefined): string | undefined => {
    const json = at === undefined ? undefined : manifests.at(selection.resource, at).json;
    return json && selection.holds(JSON.parse(json)) ? json : undefined;
  };
  const [before, after] = [selectedAt(previousSequence), selectedAt(sequence)];
  if (after && type !== 'DELETED') return watchEvent(before ? 'MODIFIED' : 'ADDED', form.single(after));
  return before && watchEvent('DELETED', form.single(after ?? before));
}

export function* watch(reading: Reading): Generator<string> {
  const { scene, selection, form, query, feed } = reading;
  const { history } = scene.view;
  const { cluster, position } = history;
  const [from, opening] = feed.cursor ? [feed.cursor.sequence, feed.cursor.memo as Opening] : beginning(reading);
  const start = viewAtSequence(scene, from);
  let sequence = start.history.position.sequence;
  // Objects carry the cluster's versions, so only a bookmark lets a client resume without listing again.
  const bookmark = (annotations?: object): string[] =>
    isSet(query, 'allowWatchBookmarks')
      ? [watchEvent('BOOKMARK', form.bookmark({ resourceVersion: versionOf(sequence), annotations }))]
      : [];
  feed.next = 'more';

  if (opening) {
    for (const { key, served } of objectsAfter(start, selection, opening.afterKey)) {
      if (served) yield watchEvent('ADDED', form.single(served.json));
      feed.cursor = { cluster, sequence, memo: { afterKey: key } };
      if (!feed.hasRoom()) return;
    }
    yield* bookmark(isSet(query, 'sendInitialEvents') ? { 'k8s.io/initial-events-end': 'true' } : undefined);
  }

  const filter = { kinds: [selection.resource.id], namespace: selection.namespace, name: selection.name };
  let hasTold = false;
  do {
    const upTo = Math.min(sequence + RECORDS_PER_READ, position.sequence);
    const entries = history.entries(filter, { after: sequence, upTo });
    sequence = upTo;
    for (const entry of entries) {
      const event = eventOf(reading, entry);
      if (!event) continue;
      hasTold = true;
      yield event;
      if (feed.hasRoom()) continue;
      sequence = entry.sequence;
      break;
    }
  } while (sequence < position.sequence && feed.hasRoom());
  if (hasTold) yield* bookmark();
  feed.cursor = { cluster, sequence };
  if (sequence === position.sequence) feed.next = NEXT_PULL[scene.motion];
}
