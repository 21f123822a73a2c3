import type { Feed } from '../feed.js';
import { LIMITS } from '../limits.js';
import { type RecordedView, rewound } from '../view.js';
import { wholeNumberIn } from './address.js';
import type { Form } from './forms.js';
import { Manifests, type Served } from './manifests.js';
import { StatusError } from './protocol.js';
import { type Scene, sequenceIn, versionOf } from './scene.js';
import type { Selection } from './selection.js';

/** One pull of a list or a watch. */
export interface Reading {
  readonly scene: Scene;
  readonly selection: Selection;
  readonly form: Form;
  readonly query: URLSearchParams;
  readonly feed: Feed;
}

/** A client that asks for one page will ask for the next. */
const PAGES_READ_AHEAD = 20;

export function tooOld(): StatusError {
  return new StatusError('Expired', 'The twin cannot go on from that resource version. List again.');
}

/** Never later than the scene: a token from another address does not open the future. */
export function viewAtSequence({ view }: Scene, sequence: number | undefined): RecordedView {
  const { start, position } = view.history;
  if (sequence === undefined || sequence < start.sequence || sequence > position.sequence) throw tooOld();
  return rewound(view, sequence);
}

/** Each candidate after the key, with its manifest if it is selected. */
export function* objectsAfter(
  view: RecordedView,
  selection: Selection,
  afterKey: string,
  pageSize: number = Infinity,
): Generator<{ key: string; served?: Served; isLast: boolean }> {
  const candidates = selection.candidates(view);
  const manifests = Manifests.of(view.log);
  const ahead = Math.min(pageSize * PAGES_READ_AHEAD, LIMITS.pageSize);
  // Where none follows, the index is -1, and nothing is there.
  const first = afterKey === '' ? 0 : candidates.findIndex(({ key }) => key > afterKey);
  for (let index = first, version = candidates[index]; version; version = candidates[++index]) {
    const upcoming = (): number[] => candidates.slice(index, index + ahead).map(({ sequence }) => sequence);
    const served = manifests.at(selection.resource, version.sequence, upcoming);
    const isSelected = selection.admits(version, () => JSON.parse(served.json));
    yield { key: version.key, served: isSelected ? served : undefined, isLast: index === candidates.length - 1 };
  }
}

type Progress = { readonly afterKey: string; readonly sent: number };

function beginning({ scene, query }: Reading): [sequence: number | undefined, afterKey: string] {
  const token = query.get('continue');
  if (!token) {
    const isExact = query.get('resourceVersionMatch') === 'Exact';
    return [isExact ? sequenceIn(query.get('resourceVersion') ?? '') : scene.view.history.position.sequence, ''];
  }
  const [, sequence, afterKey] = /^(\d+) (.+)$/s.exec(Buffer.from(token, 'base64url').toString()) ?? [];
  if (!afterKey) throw new StatusError('BadRequest', 'The continue token is not one that the twin gave.');
  return [Number(sequence), afterKey];
}

/** The metadata comes last, since only then is it known whether a page follows. */
export function* list(reading: Reading): Generator<string> {
  const { scene, selection, form, query, feed } = reading;
  const resumed = feed.cursor?.memo as Progress | undefined;
  const [from, afterKey] = resumed ? [feed.cursor?.sequence, resumed.afterKey] : beginning(reading);
  const view = viewAtSequence(scene, from);
  const {
    cluster,
    position: { sequence },
  } = view.history;
  const limit = wholeNumberIn(query, 'limit') || Infinity;
  let sent = resumed?.sent ?? 0;
  let token: string | undefined;
  if (!resumed) yield form.opening();
  for (const { key, served, isLast } of objectsAfter(view, selection, afterKey, limit)) {
    if (served) yield `${sent++ > 0 ? ',' : ''}${form.item(served)}`;
    if (isLast) break;
    if (sent === limit) {
      token = Buffer.from(`${sequence} ${key}`).toString('base64url');
      break;
    }
    if (feed.hasRoom()) continue;
    feed.cursor = { cluster, sequence, memo: { afterKey: key, sent } satisfies Progress };
    feed.next = 'more';
    return;
  }
  yield `],"metadata":${JSON.stringify({ resourceVersion: versionOf(sequence), continue: token })}}`;
}
