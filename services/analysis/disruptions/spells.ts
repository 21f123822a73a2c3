import {
  type Change,
  CORDON_TAINT,
  type History,
  HOUR_MS,
  isScalingDown,
  MINUTE_MS,
  type Node,
  nodeCondition,
  type Taint,
} from '../../kube/index.js';
import { nodeShifts } from './marks.js';
import { hourOf, rangeOf, recalled, WATCH_SKEW_MS } from './recall.js';
import { type DisruptionCause, isPressure, PRESSURE_CONDITIONS } from './signals.js';

export type SpellCause = Exclude<DisruptionCause, 'PREEMPTION' | 'EVICTION_API'>;

/** A stretch in which a node was cordoned, lost, tainted or under one pressure. */
export interface Spell {
  readonly cause: SpellCause;
  /** The first record that shows it. */
  readonly from: Change<Node>;
  /** When it began, as far as the record or the node's own timestamps tell. */
  readonly fromMs?: number;
  /** The change that ended it, which may be the node's deletion. */
  readonly until?: Change<Node>;
}

const SPELL_CAUSES: readonly SpellCause[] = [
  'NODE_LOST',
  'SCALE_DOWN',
  'DRAIN',
  'TAINT',
  'MEMORY_PRESSURE',
  'DISK_PRESSURE',
  'PID_PRESSURE',
];
const LOST_TAINT_KEYS: readonly string[] = ['node.kubernetes.io/unreachable', 'node.kubernetes.io/not-ready'];
/** A node this young that is not ready is still starting. */
const LONGEST_BOOT_MS = 5 * MINUTE_MS;
/** An eviction's record can trail the uncordon that followed it, but hardly. */
const TRAILING_MS = 1000;
/** The pods of a deleted node are collected a minute or so later. */
const COLLECTED_WITHIN_MS = 10 * MINUTE_MS;
/** Spells are looked up by the hour, with this much more on either side. */
const MARGIN_MS = COLLECTED_WITHIN_MS + MINUTE_MS;

export function evictingTaints(node: Node): Taint[] {
  return node.taints.filter(({ key, effect }) => effect === 'NoExecute' && !LOST_TAINT_KEYS.includes(key));
}

function holds(cause: SpellCause, node: Node): boolean {
  if (isPressure(cause)) return nodeCondition(node, PRESSURE_CONDITIONS[cause])?.status === 'True';
  if (cause === 'DRAIN') return node.cordoned;
  if (cause === 'SCALE_DOWN') return isScalingDown(node);
  if (cause === 'TAINT') return evictingTaints(node).length > 0;
  // The taint outlasts the node's return by some seconds, and evicts meanwhile.
  const isTainted = node.taints.some(({ key, effect }) => effect === 'NoExecute' && LOST_TAINT_KEYS.includes(key));
  return isTainted || (nodeCondition(node, 'Ready')?.status ?? 'True') !== 'True';
}

function isBooting({ model, timeMs }: Change<Node>): boolean {
  return nodeCondition(model, 'Ready')?.status === 'False' && timeMs - (model.createdAtMs ?? 0) < LONGEST_BOOT_MS;
}

function ownTimestampMs(cause: SpellCause, node: Node): number | undefined {
  if (isPressure(cause)) return nodeCondition(node, PRESSURE_CONDITIONS[cause])?.sinceMs;
  if (cause === 'NODE_LOST') return nodeCondition(node, 'Ready')?.sinceMs;
  if (cause === 'TAINT') return evictingTaints(node)[0]?.addedAtMs;
  return node.taints.find(({ key }) => cause === 'DRAIN' && key === CORDON_TAINT.key)?.addedAtMs;
}

/** The node's shifts from a sequence on, or back from it, up to the first that is not `within` something. */
function shiftsBeyond(
  history: History,
  nodeName: string,
  sequence: number,
  newestFirst: boolean,
  within: (shift: Change<Node>) => boolean,
): Change<Node>[] {
  const side = newestFirst ? { upTo: sequence } : { after: sequence };
  for (let limit = 1; ; limit *= 4) {
    const shifts = nodeShifts(history, nodeName, { ...side, limit, newestFirst });
    const end = shifts.findIndex((shift) => !within(shift));
    if (end >= 0) return shifts.slice(0, end + 1);
    if (shifts.length === limit) continue;
    // Retention keeps no marks from before the start, so a spell that was open then is only in the state.
    const isCut = newestFirst && (shifts.length === 0 || shifts.at(-1)?.before);
    const atStart = isCut && history.at(history.start.sequence).state.node(nodeName);
    return atStart ? [...shifts, { ...history.start, type: 'ADDED', model: atStart, listed: true }] : shifts;
  }
}

interface Hour {
  readonly nodeName: string;
  readonly hour: number;
}

/** With the nearest one on either side. */
const shiftsOfHour = recalled(
  ({ nodeName, hour }: Hour) => `${hour} ${nodeName}`,
  (history, { nodeName, hour }): Change<Node>[] => {
    const range = rangeOf(history, hour * HOUR_MS - MARGIN_MS, (hour + 1) * HOUR_MS + MARGIN_MS);
    return [
      ...shiftsBeyond(history, nodeName, range.after, true, () => false),
      ...nodeShifts(history, nodeName, range),
      ...shiftsBeyond(history, nodeName, range.upTo, false, () => false),
    ];
  },
);

function spellsAmong(shifts: readonly Change<Node>[]): Spell[] {
  const spells: Spell[] = [];
  const open = new Map<SpellCause, { -readonly [Field in keyof Spell]: Spell[Field] }>();
  const begin = (cause: SpellCause, from: Change<Node>): void => {
    const stampedMs = from.type === 'DELETED' ? undefined : ownTimestampMs(cause, from.model);
    const spell = { cause, from, fromMs: from.listed ? stampedMs : from.timeMs };
    spells.push(spell);
    open.set(cause, spell);
  };
  for (const shift of shifts) {
    const isGone = shift.type === 'DELETED';
    // Deleted without notice: its pods vanish with it.
    if (isGone && !open.has('NODE_LOST') && !open.has('SCALE_DOWN') && !open.has('DRAIN')) begin('NODE_LOST', shift);
    for (const cause of SPELL_CAUSES) {
      const spell = open.get(cause);
      const isHolding = !isGone && holds(cause, shift.model);
      if (spell && !isHolding) {
        spell.until = shift;
        open.delete(cause);
      } else if (!spell && isHolding && !(cause === 'NODE_LOST' && !shift.before?.ready && isBooting(shift)))
        begin(cause, shift);
    }
  }
  return spells;
}

/** A spell that spans hours is one object in all of them. */
const firstFound = recalled(
  ({ cause, from }: Spell) => `${cause} ${from.sequence} ${from.model.name}`,
  (_, spell) => spell,
);

const spellsOfHour = recalled(
  ({ nodeName, hour, cause }: Hour & { cause: SpellCause }) => `${cause} ${hour} ${nodeName}`,
  (history, { nodeName, hour, cause }): Spell[] => {
    const shifts = shiftsOfHour(history, { nodeName, hour });
    const within = ({ type, model }: Change<Node>): boolean => type !== 'DELETED' && holds(cause, model);
    const [first, last] = [shifts[0], shifts.at(-1)];
    const earlier =
      first?.before && within(first) ? shiftsBeyond(history, nodeName, first.sequence - 1, true, within) : [];
    const later = last && within(last) ? shiftsBeyond(history, nodeName, last.sequence, false, within) : [];
    return spellsAmong([...earlier.reverse(), ...shifts, ...later])
      .filter((spell) => spell.cause === cause)
      .map((spell) => firstFound(history, spell));
  },
);

/** Each spell of a cause within ten minutes of a time, whole, and perhaps others. Oldest first. */
export function spellsNear(history: History, nodeName: string, cause: SpellCause, timeMs: number): readonly Spell[] {
  return spellsOfHour(history, { nodeName, cause, hour: hourOf(timeMs) });
}

export function openSpells(history: History, nodeName: string): Spell[] {
  const node = history.state.node(nodeName);
  return SPELL_CAUSES.filter((cause) => node && holds(cause, node))
    .flatMap((cause) => spellsNear(history, nodeName, cause, history.position.timeMs))
    .filter(({ until }) => !until);
}

export function endsWithNode(spell: Spell): boolean {
  return spell.until?.type === 'DELETED';
}

export function earliestMs(spell: Spell): number {
  return spell.fromMs ?? spell.from.before?.timeMs ?? -Infinity;
}

/** The spell of a cause that holds at a time, or else one that is recorded at most `leadMs` later. */
export function spellAt(
  history: History,
  nodeName: string,
  cause: SpellCause,
  timeMs: number,
  leadMs: number = WATCH_SKEW_MS,
): Spell | undefined {
  const near = spellsNear(history, nodeName, cause, timeMs).filter((spell) => earliestMs(spell) <= timeMs + leadMs);
  const last = near.at(-1);
  const running = near.find(({ until }) => !until || until.timeMs >= timeMs);
  if (running || !last?.until) return running;
  return timeMs - last.until.timeMs <= (endsWithNode(last) ? COLLECTED_WITHIN_MS : TRAILING_MS) ? last : undefined;
}
