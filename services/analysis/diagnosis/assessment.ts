import type { Change, Position, Ref } from '../../kube/index.js';
import type { Lead } from '../findings/rule.js';

export type Verdict = 'HEALTHY' | 'CHANGING' | 'FAILING' | 'IDLE' | 'GONE' | 'UNKNOWN';

/** What a pod's failure is about. It chooses the fields and the dependencies whose edits can be to blame. */
export type Topic =
  | 'IMAGE'
  | 'CONFIG'
  | 'CRASH'
  | 'MEMORY'
  | 'PROBE'
  | 'VOLUME'
  | 'SANDBOX'
  | 'SCHEDULER'
  | 'SELECTION'
  | 'SIZE'
  | 'ROOM'
  | 'COMPANY'
  | 'REFERENCE'
  | 'QUOTA'
  | 'LIMITS'
  | 'SECURITY'
  | 'POLICY'
  | 'WEBHOOK'
  | 'NODE';

/** How closely an edit is tied to a failure: it made the very difference, changed such a thing, or may have mattered. */
export type Tie = 'DECIDES' | 'TOUCHES' | 'MAY_MATTER' | 'TRIGGERS';

/** Which edits of one object could explain a failure. */
export interface Concern {
  readonly subject: Ref;
  readonly tie: Tie;
  readonly reason: string;
  /** The paths that count. Default: all outside `metadata`. Its creation and its deletion touch every path. */
  readonly fields?: RegExp;
  /** A closer test, on the object before and after. */
  readonly fits?: (change: Change) => boolean;
  /** Its edits reach pods through their template. */
  readonly isTemplate?: true;
  /** Its edits do nothing to a pod that exists already. */
  readonly onlyNewPods?: boolean;
}

/** When a failure began, and up to when edits have proved harmless. */
export interface FailureCourse {
  readonly onsetMs: number;
  /** The creation of the newest pod that started well. */
  readonly goodStartMs?: number;
  /** The creation of the newest template from which a pod started well. */
  readonly goodTemplateMs?: number;
  /** The creation of the failing pod, if it served until the onset. */
  readonly servedFromMs?: number;
}

/** One link of a chain: what one object has, against what it wants, and the link behind that. */
export interface Assessment extends Position {
  readonly subject: Ref;
  readonly verdict: Verdict;
  /** A clause that stands alone, without a full stop. */
  readonly says: string;
  readonly sinceMs?: number;
  readonly cause?: Assessment;
  readonly remedy?: string;
  readonly concerns?: readonly Concern[];
  /** It dates the concerns of this link, and of those behind it that have none of their own. */
  readonly course?: FailureCourse;
  /** Worth a sentence in the summary, though it is not the cause. */
  readonly aside?: string;
  readonly checked?: readonly string[];
  readonly caveats?: readonly string[];
  readonly related?: readonly Ref[];
  readonly leads?: readonly Lead[];
}

export type Particulars = Omit<Assessment, keyof Position | 'subject' | 'verdict' | 'says'>;

/** What is the matter with a pod, or with one that cannot be made. */
export interface Trouble extends Particulars {
  readonly verdict: Verdict;
  /** What follows "3 pods are". */
  readonly state: string;
  readonly detail?: string;
  readonly topic?: Topic;
  readonly container?: string;
}

/** What keeps a pod from every node. */
export type Obstacle = Pick<Trouble, 'topic' | 'cause' | 'concerns' | 'remedy'>;

/** Kubernetes' own default for a rollout: whatever has not moved for this long is no longer on its way. */
export const PATIENCE_MS: number = 600_000;

/** `seen` is the object, or anything else with its name and the position of a record that shows this. */
export function assessed(seen: Ref & Position, verdict: Verdict, says: string, more: Particulars = {}): Assessment {
  const { kind, namespace, name, sequence, timeMs } = seen;
  return { ...more, subject: { kind, namespace, name }, sequence, timeMs, verdict, says };
}

export function chainOf(first: Assessment): Assessment[] {
  const chain: Assessment[] = [];
  for (let link: Assessment | undefined = first; link; link = link.cause) chain.push(link);
  return chain;
}

const WORST_FIRST: readonly Verdict[] = ['FAILING', 'GONE', 'UNKNOWN', 'CHANGING', 'HEALTHY', 'IDLE'];

export function worstFirst(a: { readonly verdict: Verdict }, b: { readonly verdict: Verdict }): number {
  return WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict);
}

/** Nothing that needs it can work. */
export function isBroken({ verdict }: { readonly verdict: Verdict }): boolean {
  return verdict === 'FAILING' || verdict === 'GONE';
}

export function troubleText({ state, detail }: Trouble): string {
  return detail ? `${state} (${detail})` : state;
}
