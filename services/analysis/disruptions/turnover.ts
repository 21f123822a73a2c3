import {
  type Change,
  type History,
  HOUR_MS,
  isControllerKind,
  keyOf,
  ownerRef,
  type Pod,
  type Position,
  type Ref,
  scopes,
} from '../../kube/index.js';
import { Ledger, type Turnover } from './ledger.js';
import { hourOf, keptAcrossPositions, rangeOf, recalled } from './recall.js';
import { isResize } from './resizing.js';

/** A ledger, and the position up to which it has been filled in. */
interface Reading {
  readonly ledger: Ledger;
  readonly reached: Position;
}

const MOST_LEDGERS_KEPT = 16;
const keptReading = keptAcrossPositions<{ latest?: Reading }>(MOST_LEDGERS_KEPT);

function readResizes(history: History, owner: Ref, ledger: Ledger, after: number): void {
  const { kind } = owner;
  if (!isControllerKind(kind)) return;
  for (const change of history.changesTo({ ...owner, kind }, { after })) if (isResize(change)) ledger.expect(change);
}

function readPods(history: History, owner: Ref, ledger: Ledger, after: number): void {
  // Reading a scope costs its size, however few of its members have changed.
  const isShort = history.position.sequence - after < ledger.activeCount;
  const scope = isShort ? scopes.kind('Pod') : scopes.podsOwnedBy(owner);
  for (const change of history.changesIn([scope], { after })) ledger.follow(change);
}

function readAfresh(history: History, owner: Ref, after: number): Reading {
  const { state, position } = history.at(after);
  const ledger = new Ledger(owner, state.members(scopes.podsOwnedBy(owner)), state.controller(owner)?.desired);
  readResizes(history, owner, ledger, after);
  readPods(history, owner, ledger, position.sequence);
  return { ledger, reached: history.position };
}

/** One ledger serves two positions, unless a resize between them casts a new light on what came before the earlier. */
function turnoverSince(history: History, owner: Ref, after: number): Turnover {
  const { position } = history;
  const kept = keptReading(history, `${after} ${keyOf(owner)}`, () => ({}));
  const known = kept.latest;
  if (known && known.reached.sequence >= position.sequence) {
    const { ledger } = known.ledger.hasResizeJustAfter(position) ? readAfresh(history, owner, after) : known;
    return ledger.at(position.sequence);
  }
  // A read that fails must not leave half a stretch behind.
  kept.latest = undefined;
  if (known) readResizes(history, owner, known.ledger, known.reached.sequence);
  if (known && !known.ledger.hasResizeJustAfter(known.reached)) {
    readPods(history, owner, known.ledger, known.reached.sequence);
    kept.latest = { ledger: known.ledger, reached: position };
  } else kept.latest = readAfresh(history, owner, after);
  return kept.latest.ledger.at(position.sequence);
}

const turnoverInHour = recalled(
  ({ owner, hour }: { owner: Ref; hour: number }) => `${hour} ${keyOf(owner)}`,
  (history, { owner, hour }): Turnover => {
    const { after, upTo } = rangeOf(history, (hour - 1) * HOUR_MS, (hour + 2) * HOUR_MS);
    // What retention has kept from before the start may be older than the whole window.
    if (upTo === 0) return new Ledger(owner, [], undefined).at(upTo);
    return turnoverSince(history.at(upTo), owner, after);
  },
);

/** The turnover of a pod's controller for at least an hour on either side of a change. Undefined for a bare pod. */
export function turnoverAround(
  history: History,
  { model, timeMs }: Pick<Change<Pod>, 'model' | 'timeMs'>,
): Turnover | undefined {
  return (
    model.owner && turnoverInHour(history, { owner: ownerRef(model.owner, model.namespace), hour: hourOf(timeMs) })
  );
}
