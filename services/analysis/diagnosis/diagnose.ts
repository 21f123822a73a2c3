import {
  type Edit,
  type Evidence,
  gapCaveats,
  HOUR_MS,
  keyOf,
  listOf,
  once,
  type Ref,
  sameRef,
} from '../../kube/index.js';
import { blindSpotsAround } from '../blind-spots.js';
import { type Finding, type FoldedHistory, isAtLeast } from '../findings/finding.js';
import { causalChain, findingsAbout } from '../findings/queries.js';
import { sentence, titleOf } from '../words.js';
import type { Verdict } from './assessment.js';
import type { Suspect } from './blame.js';
import { dependenciesOf } from './dependencies.js';
import { type Explanation, explain, inquiryInto } from './explain.js';
import type { Inquiry } from './inquiry.js';
import { subjectsIn } from './subjects.js';

export interface Diagnosis {
  readonly subject: Ref;
  readonly verdict: Verdict;
  /** At most three sentences. */
  readonly summary: string;
  readonly sinceMs?: number;
  readonly chain: readonly Evidence[];
  readonly suspects: readonly Suspect[];
  /** Newest first. */
  readonly recentEdits: readonly Edit[];
  readonly remedy?: string;
  readonly checked: readonly string[];
  readonly findings: readonly Finding[];
  readonly caveats: readonly string[];
}

const MOST_RECENT_EDITS = 100;
const MOST_EDITS_OF_ONE = 20;

function recentEditsOf(subject: Ref, dependencies: readonly Ref[], inquiry: Inquiry): Edit[] {
  const { history, since } = inquiry;
  const own = dependencies.flatMap((ref) =>
    history.editsOf(ref, { after: since, newestFirst: true, limit: MOST_EDITS_OF_ONE }),
  );
  const held = subject.kind === 'Namespace' ? inquiry.editsIn(subject.name) : [];
  const distinct = new Map([...own, ...held].map((edit) => [edit.sequence, edit]));
  return [...distinct.values()].sort((a, b) => b.sequence - a.sequence).slice(0, MOST_RECENT_EDITS);
}

/** Running pods outlive what they were started with. The next one does not. */
function dormantFault(dependencies: readonly Ref[], { history, state }: Inquiry): string | undefined {
  const isNeeded = ({ kind }: Ref): boolean =>
    ['ConfigMap', 'Secret', 'ServiceAccount', 'PriorityClass', 'RuntimeClass'].includes(kind);
  const gone = dependencies.filter(
    (ref) => isNeeded(ref) && !state.get(ref.kind, ref.namespace, ref.name) && history.lastSeen(ref),
  );
  return gone.length > 0
    ? `its pods name ${listOf(gone.map(titleOf))}, which was deleted: the next pod may not start`
    : undefined;
}

function firstSentenceOf({ summary }: Finding): string {
  return summary.split(/(?<=\.) (?=[A-Z\d])/)[0] ?? summary;
}

/** What a reader must hear although the verdict is good. */
function reservations({ aside }: Explanation, findings: readonly Finding[], dormant: string | undefined): string[] {
  const open = findings
    .filter(({ kind }) => kind !== 'BLIND')
    .sort((a, b) => Number(isAtLeast(b.severity, 'WARNING')) - Number(isAtLeast(a.severity, 'WARNING')));
  const told = [dormant, aside].flatMap((clause) => (clause ? sentence(`but ${clause}`) : []));
  return [
    ...told,
    ...open
      .slice(0, 2)
      .map((finding) => `${finding.severity === 'INFO' ? 'Note' : 'Warning'}: ${firstSentenceOf(finding)}`),
  ];
}

/** The finding at the root of the worst that is open, if that is another. */
function rootCause(findings: readonly Finding[]): string | undefined {
  const worst = findings.findLast(({ severity }) => severity === 'CRITICAL');
  const root = worst && causalChain(worst).at(-1);
  return root && root !== worst ? `Root cause: ${firstSentenceOf(root)}` : undefined;
}

function summaryOf(
  explanation: Explanation,
  findings: () => readonly Finding[],
  dormant: () => string | undefined,
  doubt?: string,
): string {
  const { verdict, symptom, causes, blame, aside } = explanation;
  const [next, deepest] = causes;
  const opening = sentence(next ? `${symptom}: ${next}` : symptom);
  const later =
    verdict === 'HEALTHY'
      ? [doubt, ...reservations(explanation, findings(), dormant())]
      : [
          deepest && sentence(`behind that, ${deepest}`),
          blame,
          verdict === 'CHANGING' && rootCause(findings()),
          aside && sentence(aside),
        ];
  return [opening, ...later].filter(Boolean).slice(0, 3).join(' ');
}

/** Why a state that looks well may not be the present one. */
function doubtsOf(history: FoldedHistory, subject: Ref, findings: readonly Finding[]): string[] {
  const kinds = ['Pod', subject.kind];
  const isOpenGap = history
    .coverage()
    .gaps.some((gap) => gap.toMs === undefined && gap.kinds.some((kind) => kinds.includes(kind)));
  const blind = findings.find(({ kind, severity }) => kind === 'BLIND' && (isOpenGap || severity !== 'INFO'));
  const spots = blindSpotsAround(history, subject);
  // Without nodes it knows less about a workload, and says so. Without the whole of its lists it knows nothing.
  return [...(blind ? [firstSentenceOf(blind)] : []), ...spots.filter((spot) => !spot.includes('were not recorded'))];
}

/**
 * How an object is doing, because of what, and which edit is to blame. It has no thresholds: unlike a finding, it does
 * not wait before it speaks. The fields that few callers need are worked out when first read.
 */
export function diagnose(
  history: FoldedHistory,
  subject: Ref,
  wallClockMs?: number,
  inquiry: Inquiry = inquiryInto(history),
): Diagnosis {
  const explanation = explain(history, subject, inquiry);
  const { chain, suspects, remedy, checked } = explanation;
  const nowMs = history.position.timeMs;
  const recent = inquiryInto(history, history.positionAt(nowMs - HOUR_MS)?.sequence);
  const dependencies = once(() => dependenciesOf(subject, recent));
  const findings = once(() => findingsAbout(history, { subject, chain }, { wallClockMs }));
  const [doubt] = explanation.verdict === 'HEALTHY' ? doubtsOf(history, subject, findings()) : [];
  const recentEdits = once(() => recentEditsOf(subject, dependencies(), recent));
  const summary = once(() => summaryOf(explanation, findings, () => dormantFault(dependencies(), recent), doubt));
  return {
    subject,
    verdict: doubt ? 'UNKNOWN' : explanation.verdict,
    chain,
    suspects,
    remedy,
    checked,
    get sinceMs(): number | undefined {
      const { sinceMs, verdict } = explanation;
      const isOwn = (finding: Finding): boolean => sameRef(finding.subject, subject) && finding.severity !== 'INFO';
      return sinceMs ?? (verdict === 'FAILING' ? findings().find(isOwn)?.sinceMs : undefined);
    },
    get summary(): string {
      return summary();
    },
    get recentEdits(): Edit[] {
      return recentEdits();
    },
    get findings(): readonly Finding[] {
      return findings();
    },
    get caveats(): string[] {
      const kinds = [...new Set(['Pod', 'Node', ...chain.map((link) => link.subject.kind)])];
      const gaps = gapCaveats(history, Math.min(explanation.sinceMs ?? nowMs, nowMs - HOUR_MS), nowMs, kinds);
      return [...new Set([...explanation.caveats, ...blindSpotsAround(history, subject), ...gaps])];
    },
  };
}

/** Of all that a namespace is judged by, the failing first. One that only repeats another's failure comes after it. */
export function diagnosesIn(history: FoldedHistory, namespace: string, wallClockMs?: number): Diagnosis[] {
  const inquiry = inquiryInto(history);
  const all = subjectsIn(history, namespace).map((subject) => diagnose(history, subject, wallClockMs, inquiry));
  const keys = new Set(all.map(({ subject }) => keyOf(subject)));
  const isEcho = ({ chain, subject }: Diagnosis): boolean =>
    chain.some((link) => !sameRef(link.subject, subject) && keys.has(keyOf(link.subject)));
  const rank = (each: Diagnosis): number => (each.verdict === 'FAILING' ? Number(isEcho(each)) : 2);
  return all.sort((a, b) => rank(a) - rank(b));
}
