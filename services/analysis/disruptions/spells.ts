import {
  type Change,
  CORDON_TAINT,
  type History,
  isScalingDown,
  MINUTE_MS,
  type Node,
  nodeCondition,
  type Taint,
} from '../../kube/index.js';
import { nodeShifts } from './marks.js';
import { itself, recalled, WATCH_SKEW_MS } from './recall.js';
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

function shiftsFromStart(history: History, nodeName: string): Change<Node>[] {
  const shifts = nodeShifts(history, nodeName);
  if (shifts[0] && !shifts[0].before) return shifts;
  // Retention keeps no marks from before the start, so a spell that was open then is only in the state.
  const atStart = history.at(history.start.sequence).state.node(nodeName);
  return atStart ? [{ ...history.start, type: 'ADDED', model: atStart, listed: true }, ...shifts] : shifts;
}

function findSpells(history: History, nodeName: string): Spell[] {
  const spells: Spell[] = [];
  const open = new Map<SpellCause, { -readonly [Field in keyof Spell]: Spell[Field] }>();
  const begin = (cause: SpellCause, from: Change<Node>): void => {
    const stampedMs = from.type === 'DELETED' ? undefined : ownTimestampMs(cause, from.model);
    const spell = { cause, from, fromMs: from.listed ? stampedMs : from.timeMs };
    spells.push(spell);
    open.set(cause, spell);
  };
  for (const shift of shiftsFromStart(history, nodeName)) {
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

/** Oldest first. */
export const spellsOn: (history: History, nodeName: string) => readonly Spell[] = recalled(itself, findSpells);

export function endsWithNode(spell: Spell): boolean {
  return spell.until?.type === 'DELETED';
}

export function earliestMs(spell: Spell): number {
  return spell.fromMs ?? spell.from.before?.timeMs ?? -Infinity;
}

/** The spell of a cause that holds at a time, or else one that is recorded at most `leadMs` later. */
export function spellAt(
  spells: readonly Spell[],
  cause: SpellCause,
  timeMs: number,
  leadMs: number = WATCH_SKEW_MS,
): Spell | undefined {
  const near = spells.filter((spell) => spell.cause === cause && earliestMs(spell) <= timeMs + leadMs);
  const last = near.at(-1);
  const running = near.find(({ until }) => !until || until.timeMs >= timeMs);
  if (running || !last?.until) return running;
  // The pods of a deleted node are collected a minute or so later.
  return timeMs - last.until.timeMs <= (endsWithNode(last) ? 10 * MINUTE_MS : TRAILING_MS) ? last : undefined;
}
