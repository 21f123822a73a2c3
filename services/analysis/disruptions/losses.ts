import type { Change, History, Mark, Pod, Position } from '../../kube/index.js';
import { lifeOf } from './lineage.js';
import { type LossMark, lossMarksOf } from './marks.js';
import { controllerIntent, goesWithNamespace } from './own-accord.js';
import { recalled } from './recall.js';
import { type DisruptionCause, isPressure, type Signal } from './signals.js';
import { earliestMs, endsWithNode, type Spell, type SpellCause, spellAt } from './spells.js';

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
  history: History,
  nodeName: string,
  { atMs, signal }: LossMark,
  isDaemon: () => boolean,
): Spell | undefined {
  const holding = (cause: SpellCause): Spell | undefined => spellAt(history, nodeName, cause, atMs);
  const lost = holding('NODE_LOST');
  const planned = holding('SCALE_DOWN') ?? holding('DRAIN');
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
  if (goesWithNamespace(history, change)) return undefined;
  // A drain leaves a DaemonSet's pods alone.
  if (change.model.owner?.kind === 'DaemonSet' && !isNodeGone && spell.cause !== 'TAINT') return undefined;
  return controllerIntent(history, change) && !isNodeGone ? undefined : verdictOf(spell, spell.cause);
}

function judge(history: History, nodeName: string, { sequence, data }: Mark<LossMark>): Verdict | undefined {
  const { signal, atMs } = data;
  if (signal === 'OWN_LIMIT') return undefined;
  if (signal === 'PREEMPTION') return { cause: signal };
  if (isPressure(signal)) return { cause: signal, spell: spellAt(history, nodeName, signal, atMs, PRESSURE_LEAD_MS) };
  const change = (): Change<Pod> => history.change(sequence) as Change<Pod>;
  const leaving = leavingSpell(history, nodeName, data, () => change().model.owner?.kind === 'DaemonSet');
  if (signal === 'EVICTION_API') return verdictOf(leaving, signal);
  if (signal === 'COLLECTED' || signal === 'SHUTDOWN') return verdictOf(leaving, 'NODE_LOST');
  const tainted = spellAt(history, nodeName, 'TAINT', atMs);
  if (signal === 'DELETED') return silentVerdict(history, change(), data, leaving ?? tainted);
  const isTaintOfLeaving =
    spellAt(history, nodeName, 'NODE_LOST', atMs) !== undefined || leaving?.cause === 'SCALE_DOWN';
  return verdictOf(isTaintOfLeaving ? leaving : tainted, 'TAINT');
}

export function compareLosses(a: Loss, b: Loss): number {
  return a.timeMs - b.timeMs || a.sequence - b.sequence;
}

/** What the pod says outranks an Event, which is dated by the pod's own departure. */
function confirmedMark(history: History, podUid: string): Mark<LossMark> | undefined {
  const marks = lossMarksOf(history, podUid);
  const told = marks.find(({ data }) => !data.hearsay && data.signal !== 'DELETED');
  const heard = marks.find(({ data }) => data.hearsay);
  if (told || !heard) return told ?? marks[0];
  const departure = lifeOf(history, heard.data)?.departure;
  if (!departure) return undefined;
  const { sequence, timeMs } = departure;
  return { ...heard, sequence, timeMs, data: { ...heard.data, atMs: timeMs } };
}

/** Undefined for a pod that was not lost to a disruption. */
export const lossOf: (history: History, pod: Pick<Pod, 'nodeName' | 'uid'>) => Loss | undefined = recalled(
  ({ nodeName, uid }) => nodeName && uid,
  (history, { nodeName, uid }) => {
    const mark = nodeName === undefined ? undefined : confirmedMark(history, uid);
    const verdict = nodeName !== undefined && mark && judge(history, nodeName, mark);
    if (!verdict) return undefined;
    const { namespace, name, signal, atMs, found = false } = mark.data;
    const { sequence, timeMs: recordedMs } = mark;
    return { ...verdict, namespace, name, uid, nodeName, signal, found, sequence, timeMs: atMs, recordedMs };
  },
);

export function lossesMarked(history: History, marks: readonly Mark<LossMark>[]): Loss[] {
  return [...new Set(marks.flatMap(({ key, data: { uid } }) => lossOf(history, { nodeName: key, uid }) ?? []))];
}
