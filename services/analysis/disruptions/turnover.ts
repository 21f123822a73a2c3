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
import { hourOf, KeptAcrossPositions, rangeOf, recalled } from './recall.js';
import { isResize } from './resizing.js';

/** A ledger, and the position up to which it has been filled in. */
interface Reading {
  readonly ledger: Ledger;
  readonly reached: Position;
}

const MOST_LEDGERS_KEPT = 16;
/** A smaller ledger is soon read again, and would only push out one that is not. */
const FEWEST_READ_TO_KEEP = 40;
const keptReadings = new KeptAcrossPositions<Reading>(MOST_LEDGERS_KEPT);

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

/** A ledger serves another position, unless a resize between the two casts a new light on what came before the earlier. */
function broughtTo(history: History, owner: Ref, reading: Reading): Reading | undefined {
  const { ledger, reached } = reading;
  const { position } = history;
  if (reached.sequence >= position.sequence) return ledger.hasResizeJustAfter(position) ? undefined : reading;
  readResizes(history, owner, ledger, reached.sequence);
  if (ledger.hasResizeJustAfter(reached)) return undefined;
  readPods(history, owner, ledger, reached.sequence);
  return { ledger, reached: position };
}

function turnoverSince(history: History, owner: Ref, after: number): Turnover {
  const key = `${after} ${keyOf(owner)}`;
  const known = keptReadings.take(history, key);
  const reading = (known && broughtTo(history, owner, known)) ?? readAfresh(history, owner, after);
  const furthest = known && known.reached.sequence > reading.reached.sequence ? known : reading;
  if (furthest.ledger.versionsRead >= FEWEST_READ_TO_KEEP) keptReadings.put(history, key, furthest);
  return reading.ledger.at(history.position.sequence);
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
