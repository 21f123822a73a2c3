import { type Edit, type FieldChange, formatDuration, HOUR_MS, keyOf, type Ref, sameRef } from '../../kube/index.js';
import { recalled } from '../disruptions/recall.js';
import { mentions } from '../words.js';
import { type Assessment, type Concern, type FailureCourse, PATIENCE_MS, type Tie } from './assessment.js';
import type { Inquiry } from './inquiry.js';

export interface Suspect {
  readonly edit: Edit;
  readonly reason: string;
  /** Those of its fields that bear on the failure. */
  readonly fields: readonly FieldChange[];
  /** CAUSE changed what the failure is about and has not been proved harmless. TRIGGER only made new pods. */
  readonly role: 'CAUSE' | 'TRIGGER' | 'DOUBTFUL';
  readonly weight: number;
}

const WEIGHTS: Readonly<Record<Tie, number>> = { DECIDES: 45, TOUCHES: 30, MAY_MATTER: 20, TRIGGERS: 10 };
/** For a changed value that the failure's own words hold. */
const QUOTED_WEIGHT = 10;
/** What is left once pods have started well after an edit: less than a trigger has, unless it is quoted. */
const CLEARED_WEIGHT = 5;
const LATE_PENALTY = 18;
/** Objects are dated in whole seconds, and the watches of two kinds may swap neighbours. */
const ORDER_SLACK_MS = 2000;
const MOST_EDITS_READ = 200;
const MOST_SUSPECTS = 5;
const OUTSIDE_METADATA = /^(?!metadata\.)/;

/** `a.b[c]` gives `a`, `a.b` and itself. */
function pathsAbove(path: string): string[] {
  return [...path.matchAll(/[.[]|$/g)].map(({ index }) => path.slice(0, index));
}

/** An edit, and those of its fields that no later one has written over. */
interface StandingEdit {
  readonly edit: Edit;
  readonly standing: readonly FieldChange[];
}

/** Of an object, newest first. Many concerns and many failures can have the same one. */
const standingEdits = recalled(keyOf, (history, subject: Ref): readonly StandingEdit[] => {
  const found: StandingEdit[] = [];
  const later = new Set<string>();
  for (const edit of history.editsOf(subject, { newestFirst: true, limit: MOST_EDITS_READ })) {
    const isRewritten = ({ path }: FieldChange): boolean => pathsAbove(path).some((each) => later.has(each));
    found.push({ edit, standing: edit.fields.filter((field) => !isRewritten(field)) });
    if (edit.type !== 'MODIFIED') break;
    for (const { path } of edit.fields) later.add(path);
  }
  return found;
});

/** The words of a changed value, and the key that holds it where that is somebody's choice. */
function wordsOf({ path, from, to }: FieldChange): string[] {
  const key = /(?:^data|labels|nodeSelector)[.[]([^\]]+)\]?$/.exec(path)?.[1];
  const values = JSON.stringify(to ?? from ?? '').match(/"(?:[^"\\]|\\.)*"(?!:)|\d{3,}/g) ?? [];
  return [key ?? '', ...values.map((value) => value.replaceAll('"', ''))].filter((word) => word.length > 2);
}

type Ruling = Pick<Suspect, 'role' | 'weight' | 'reason'>;

/** An edit and those of its fields that bear on a failure. */
interface Candidate extends Pick<Suspect, 'edit' | 'fields'> {
  /** The failure's own words hold a value that it set. */
  readonly isQuoted: boolean;
  /** It wrote over the field of an earlier suspect. A later attempt that fails too takes that one's place. */
  readonly isHeir: boolean;
}

function isLate({ timeMs, listed }: Edit, onsetMs: number = Infinity): boolean {
  return !listed && timeMs > onsetMs + ORDER_SLACK_MS;
}

/** Of an edit after which pods started well. */
function rulingOnCleared(
  { edit, fields, isQuoted }: Candidate,
  { tie, reason }: Concern,
  onsetMs: number,
): Ruling | undefined {
  const isOld = edit.timeMs < onsetMs - HOUR_MS;
  // A failed pull always quotes the image, and one that has run was named rightly.
  const isTelling = isQuoted && !fields.every(({ path }) => path.endsWith('.image'));
  if (edit.type === 'ADDED' || tie === 'TRIGGERS' || isLate(edit, onsetMs) || (isOld && !isTelling)) return undefined;
  return {
    role: isTelling && !isOld ? 'CAUSE' : 'DOUBTFUL',
    weight: CLEARED_WEIGHT + (isTelling ? QUOTED_WEIGHT : 0) - Number(tie === 'MAY_MATTER'),
    reason: `${reason} Pods have started well since.`,
  };
}

function rulingOn(candidate: Candidate, concern: Concern, course: FailureCourse | undefined): Ruling | undefined {
  const { edit, fields, isQuoted, isHeir } = candidate;
  const { tie, isTemplate, onlyNewPods } = concern;
  const { onsetMs = Infinity, goodStartMs = 0, goodTemplateMs = 0, servedFromMs = Infinity } = course ?? {};
  const reason = edit.type === 'ADDED' && isTemplate ? 'It has never worked since it was created.' : concern.reason;
  const weight = WEIGHTS[tie] + (isQuoted ? QUOTED_WEIGHT : 0);
  const cameWhileServing = edit.timeMs > servedFromMs + ORDER_SLACK_MS;
  if (onlyNewPods && cameWhileServing) return undefined;
  const isCleared = tie !== 'DECIDES' && edit.timeMs < (isTemplate ? goodTemplateMs : goodStartMs) + 1000;
  if (fields.length > 0 && fields.every(({ unsure }) => unsure))
    return isCleared ? undefined : { role: 'DOUBTFUL', weight: CLEARED_WEIGHT, reason };
  if (isCleared) return rulingOnCleared(candidate, concern, onsetMs);
  if (tie === 'DECIDES') return { role: 'CAUSE', weight, reason };
  if (isLate(edit, onsetMs))
    return isQuoted || (isHeir && tie === 'TOUCHES')
      ? { role: 'CAUSE', weight: weight - LATE_PENALTY, reason: `${reason} It came after the failure began.` }
      : undefined;
  const quietMs = onsetMs - edit.timeMs;
  if (tie === 'TRIGGERS') return quietMs > PATIENCE_MS ? undefined : { role: 'TRIGGER', weight, reason };
  if (cameWhileServing && quietMs > HOUR_MS && !isQuoted)
    return {
      role: 'DOUBTFUL',
      weight: CLEARED_WEIGHT,
      reason: `${reason} The pod served for ${formatDuration(quietMs)} after it.`,
    };
  return { role: 'CAUSE', weight, reason };
}

function judge(concern: Concern, course: FailureCourse | undefined, text: string, { history }: Inquiry): Suspect[] {
  const { tie, fields: pattern = OUTSIDE_METADATA, fits, isTemplate } = concern;
  const bearsOn = ({ path }: FieldChange): boolean => pattern.test(path);
  const candidates = standingEdits(history, concern.subject);
  const isHeir = candidates.some(
    ({ edit, standing }) => !isLate(edit, course?.onsetMs) && edit.fields.some(bearsOn) && !standing.some(bearsOn),
  );
  return candidates.flatMap(({ edit, standing }): Suspect | [] => {
    const fields = standing.filter(bearsOn);
    if (edit.type === 'MODIFIED' ? fields.length === 0 : edit.type === 'DELETED' && isTemplate) return [];
    const change = fits && history.change(edit.sequence);
    if (fits && !(change && fits(change))) return [];
    const isQuoted = tie !== 'TRIGGERS' && fields.flatMap(wordsOf).some((word) => mentions(text, word));
    const ruling = rulingOn({ edit, fields, isQuoted, isHeir }, concern, course);
    return ruling ? { edit, fields, ...ruling } : [];
  });
}

/** The edits that could have caused a chain's failure: by how closely they touch it, and only then by time. */
export function blame(chain: readonly Assessment[], inquiry: Inquiry): Suspect[] {
  const text = chain.map(({ says }) => says).join('\n');
  const best = new Map<number, Suspect>();
  let course: FailureCourse | undefined;
  for (const link of chain) {
    course = link.course ?? course;
    for (const concern of link.concerns ?? [])
      for (const suspect of judge(concern, course, text, inquiry))
        if (suspect.weight > (best.get(suspect.edit.sequence)?.weight ?? 0)) best.set(suspect.edit.sequence, suspect);
  }
  const ranked = [...best.values()].sort((a, b) => b.weight - a.weight || b.edit.sequence - a.edit.sequence);
  const isOutranked = ({ edit }: Suspect, index: number): boolean =>
    edit.type === 'ADDED' && ranked.slice(0, index).some((other) => sameRef(other.edit.subject, edit.subject));
  return ranked.filter((suspect, index) => !isOutranked(suspect, index)).slice(0, MOST_SUSPECTS);
}
