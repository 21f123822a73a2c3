import { type Edit, type Evidence, formatTime, type History, type Ref, sameRef, uniqueRefs } from '../../kube/index.js';
import type { Lead } from '../findings/rule.js';
import { sentence, titleOf } from '../words.js';
import { type Assessment, chainOf, type Verdict } from './assessment.js';
import { blame, type Suspect } from './blame.js';
import { Inquiry } from './inquiry.js';
import { compare } from './kinds/index.js';
import { remedyFor } from './remedy.js';

/** Why an object is as it is. Findings, alerts and the postmortem take their causes from it. */
export interface Explanation {
  readonly verdict: Verdict;
  readonly sinceMs?: number;
  /** From the symptom down to the deepest thing known. */
  readonly chain: readonly Evidence[];
  readonly suspects: readonly Suspect[];
  /** The symptom, as a clause. */
  readonly symptom: string;
  /** What lies behind the symptom, as clauses: the next link, and the deepest if that is another. */
  readonly causes: readonly string[];
  /** A sentence about the likeliest edit. */
  readonly blame?: string;
  readonly aside?: string;
  readonly remedy?: string;
  readonly checked: readonly string[];
  readonly caveats: readonly string[];
  readonly related: readonly Ref[];
  readonly leads: readonly Lead[];
}

const DEEDS: Readonly<Record<Edit['type'], string>> = { ADDED: 'creation', MODIFIED: 'edit', DELETED: 'deletion' };

/** "the edit of ConfigMap shop/settings by helm at … (key POOL_SIZE changed)". */
function editText({ type, subject, summary, actor, user, timeMs, listed }: Edit): string {
  const author = user && actor ? `${user} with ${actor}` : (user ?? actor);
  const when = `${listed ? 'before' : 'at'} ${formatTime(timeMs)}`;
  return `the ${DEEDS[type]} of ${titleOf(subject)}${author ? ` by ${author}` : ''} ${when}${type === 'MODIFIED' ? ` (${summary})` : ''}`;
}

function blameText([chief, rival]: readonly Suspect[], verdict: Verdict): string | undefined {
  if (!chief) return undefined;
  if (verdict === 'GONE')
    return chief.edit.user
      ? `The deletion was asked for by ${chief.edit.user}.`
      : 'Only an audit log would tell who asked for the deletion.';
  const edit = editText(chief.edit);
  if (chief.role === 'TRIGGER') return `It came out with ${edit}, but no recorded edit explains it.`;
  if (chief.role === 'DOUBTFUL') return `No recorded edit clearly explains it; the last that might is ${edit}.`;
  const isClose = rival?.role === 'CAUSE' && rival.weight === chief.weight && rival.edit.type !== 'ADDED';
  return `Likeliest cause: ${edit}${isClose ? `, or else ${editText(rival.edit)}` : ''}.`;
}

/** The links whose words a summary needs: the first that is more than another object's headline, and the deepest. */
function causesOf([first, ...behind]: readonly Assessment[], [chief]: readonly Suspect[]): string[] {
  const telling = behind.find(({ checked, cause }) => !(checked && cause));
  const deepest = behind.at(-1);
  const isToldByBlame =
    first?.verdict !== 'GONE' && chief?.edit.type === 'DELETED' && sameRef(chief.edit.subject, deepest?.subject);
  return [...new Set([telling, deepest])].flatMap((link) =>
    link && !(isToldByBlame && link === deepest) ? link.says : [],
  );
}

function unrecordedCaveats(chain: readonly Assessment[], { state }: Inquiry): string[] {
  const unseen = uniqueRefs(chain.flatMap(({ concerns = [] }) => concerns.map(({ subject }) => subject))).filter(
    ({ kind }) => ['Secret', 'ConfigMap'].includes(kind) && !state.covers(kind),
  );
  return unseen.length > 0
    ? [`An edit of ${unseen.slice(0, 3).map(titleOf).join(' or ')} would not show: that kind is not recorded.`]
    : [];
}

export function inquiryInto(history: History, since?: number): Inquiry {
  return new Inquiry(history, compare, since);
}

export function explain(history: History, subject: Ref, inquiry: Inquiry = inquiryInto(history)): Explanation {
  const first = inquiry.assess(subject);
  const { verdict } = first;
  const chain = verdict === 'HEALTHY' ? [first] : chainOf(first);
  const isSettled =
    verdict === 'FAILING' || verdict === 'IDLE' || verdict === 'GONE' || chain.some((link) => link.verdict === 'GONE');
  const suspects = isSettled ? blame(chain, inquiry) : [];
  const dated = chain.find(({ sinceMs }) => sinceMs !== undefined)?.sinceMs ?? suspects[0]?.edit.timeMs;
  return {
    verdict,
    sinceMs: verdict === 'HEALTHY' || dated === undefined ? undefined : Math.min(dated, inquiry.nowMs),
    chain: chain.map(({ subject: about, sequence, timeMs, says }) => ({
      subject: about,
      sequence,
      timeMs,
      summary: sentence(says).slice(0, -1),
    })),
    suspects,
    symptom: first.says,
    causes: causesOf(chain, suspects),
    blame: blameText(suspects, verdict),
    get aside(): string | undefined {
      return first.aside;
    },
    remedy: verdict === 'HEALTHY' ? undefined : remedyFor(history, chain, suspects),
    checked: first.checked ?? [],
    caveats: [
      ...chain.flatMap(({ caveats = [] }) => caveats),
      ...(suspects[0]?.role === 'CAUSE' ? [] : unrecordedCaveats(chain, inquiry)),
    ],
    related: uniqueRefs(chain.flatMap(({ related = [] }) => related)),
    leads: chain.flatMap(({ leads = [] }) => leads),
  };
}

/** The sentences that follow a symptom which is told in other words, as a finding does. */
export function reasonsOf({ causes: [next, deepest], blame: edit }: Explanation): string | undefined {
  return (
    [next && sentence(next), deepest && sentence(`behind that, ${deepest}`), edit].filter(Boolean).join(' ') ||
    undefined
  );
}
