import type { Change, History, Mark, Pod, Position } from '../../kube/index.js';
import { groupBy } from '../../kube/index.js';
import { lifeOf } from './lineage.js';
import { type LossMark, lossMarks } from './marks.js';
import { controllerIntent } from './own-accord.js';
import { itself, recalled } from './recall.js';
import { type DisruptionCause, isPressure, type Signal } from './signals.js';
import { earliestMs, endsWithNode, type Spell, spellAt, spellsOn } from './spells.js';

/** A pod lost to a disruption. `timeMs` is when it happened, which for a found one is before its record. */
export interface Loss extends Position {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly nodeName: string;
  readonly signal: Signal;
  readonly cause: DisruptionCause;
  /** The state of the node that explains it, where one was recorded. */
  readonly spell?: Spell;
  /** The twin did not see it happen. */
  readonly found: boolean;
  readonly recordedMs: number;
}

type Verdict = Pick<Loss, 'cause' | 'spell'>;

/** A kubelet evicts first, and reports the pressure with its next status. */
const PRESSURE_LEAD_MS = 30_000;

/** Of a node that was both taken out of service and lost, which of the two took this pod. */
function leavingSpell(
  spells: readonly Spell[],
  { atMs, signal }: LossMark,
  isDaemon: () => boolean,
): Spell | undefined {
  const lost = spellAt(spells, 'NODE_LOST', atMs);
  const planned = spellAt(spells, 'SCALE_DOWN', atMs) ?? spellAt(spells, 'DRAIN', atMs);
  if (!lost || !planned) return lost ?? planned;
  if (earliestMs(lost) <= earliestMs(planned)) return lost;
  // A cordoned node that dies with pods on it is lost. One that is switched off once drained is not.
  const isMeant = planned.cause === 'SCALE_DOWN' || signal === 'EVICTION_API' || isDaemon();
  return isMeant ? planned : lost;
}

function verdictOf(spell: Spell | undefined, otherwise: DisruptionCause): Verdict {
  return { cause: spell?.cause ?? otherwise, spell };
}

function silentVerdict(history: History, change: Change<Pod>, mark: LossMark, spell?: Spell): Verdict | undefined {
  if (!spell) return undefined;
  if (mark.found) return spell.cause === 'NODE_LOST' ? verdictOf(spell, spell.cause) : undefined;
  const isNodeGone = endsWithNode(spell) && (spell.until?.timeMs ?? Infinity) <= mark.atMs;
  // A drain leaves a DaemonSet's pods alone.
  if (change.model.owner?.kind === 'DaemonSet' && !isNodeGone && spell.cause !== 'TAINT') return undefined;
  return controllerIntent(history, change) && !isNodeGone ? undefined : verdictOf(spell, spell.cause);
}

function judge(history: History, { key, sequence, data }: Mark<LossMark>): Verdict | undefined {
  const { signal, atMs } = data;
  if (signal === 'OWN_LIMIT') return undefined;
  if (signal === 'PREEMPTION') return { cause: signal };
  const spells = spellsOn(history, key);
  if (isPressure(signal)) return { cause: signal, spell: spellAt(spells, signal, atMs, PRESSURE_LEAD_MS) };
  const change = (): Change<Pod> => history.change(sequence) as Change<Pod>;
  const leaving = leavingSpell(spells, data, () => change().model.owner?.kind === 'DaemonSet');
  if (signal === 'EVICTION_API') return verdictOf(leaving, signal);
  if (signal === 'COLLECTED' || signal === 'SHUTDOWN') return verdictOf(leaving, 'NODE_LOST');
  const tainted = spellAt(spells, 'TAINT', atMs);
  if (signal === 'DELETED') return silentVerdict(history, change(), data, leaving ?? tainted);
  const isTaintOfLeaving = spellAt(spells, 'NODE_LOST', atMs) !== undefined || leaving?.cause === 'SCALE_DOWN';
  return verdictOf(isTaintOfLeaving ? leaving : tainted, 'TAINT');
}

export function compareLosses(a: Loss, b: Loss): number {
  return a.timeMs - b.timeMs || a.sequence - b.sequence;
}

/** One for each pod. What the pod says outranks an Event, which is dated by the pod's own departure. */
function confirmedMarks(history: History, nodeName: string): Mark<LossMark>[] {
  return [...groupBy(lossMarks(history, nodeName), ({ data }) => data.uid).values()].flatMap((marks) => {
    const told = marks.find(({ data }) => !data.hearsay && data.signal !== 'DELETED');
    const heard = marks.find(({ data }) => data.hearsay);
    if (told || !heard) return told ?? marks[0];
    const departure = lifeOf(history, heard.data)?.departure;
    if (!departure) return [];
    const { sequence, timeMs } = departure;
    return { ...heard, sequence, timeMs, data: { ...heard.data, atMs: timeMs } };
  });
}

function findLosses(history: History, nodeName: string): Map<string, Loss> {
  const losses = confirmedMarks(history, nodeName).flatMap((mark): Loss[] => {
    const { namespace, name, uid, signal, atMs, found = false } = mark.data;
    const verdict = judge(history, mark);
    const { sequence, timeMs: recordedMs } = mark;
    return verdict
      ? [{ ...verdict, namespace, name, uid, nodeName, signal, found, sequence, timeMs: atMs, recordedMs }]
      : [];
  });
  return new Map(losses.sort(compareLosses).map((loss) => [loss.uid, loss]));
}

/** By pod uid, in order. */
export const lossesOn: (history: History, nodeName: string) => ReadonlyMap<string, Loss> = recalled(itself, findLosses);

export function lossOf(history: History, { nodeName, uid }: Pod): Loss | undefined {
  return nodeName === undefined ? undefined : lossesOn(history, nodeName).get(uid);
}
