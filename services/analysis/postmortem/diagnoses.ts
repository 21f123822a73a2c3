import { groupBy, type History, keyOf, type Ref } from '../../kube/index.js';
import { type Explanation, explain } from '../diagnosis/explain.js';
import type { Suspect } from '../diagnosis/index.js';
import { historyAt } from '../disruptions/index.js';
import { isPrecondition, type Story } from './stories.js';

/** What the diagnosis said of an object while it was failing. */
export interface PastDiagnosis extends Explanation {
  readonly subject: Ref;
  readonly atMs: number;
}

/** A story that the document tells in full. */
export interface Incident extends Story {
  readonly diagnoses: readonly PastDiagnosis[];
}

interface Failure {
  readonly subject: Ref;
  readonly fromMs: number;
  readonly toMs?: number;
}

const MOST_DIAGNOSED = 3;
/** How far into a failure that is over to look. At its start nothing shows yet, and at its end the repair does. */
const SHARES = [0.5, 0.75, 0.25, 0.95];

function diagnosisDuring(history: History, { subject, fromMs, toMs }: Failure): PastDiagnosis | undefined {
  const timesMs =
    toMs === undefined ? [history.position.timeMs] : SHARES.map((share) => fromMs + share * (toMs - fromMs));
  for (const timeMs of timesMs) {
    const then = historyAt(history, timeMs);
    const explanation = explain(then, subject);
    if (explanation.verdict === 'FAILING') return { ...explanation, subject, atMs: then.position.timeMs };
  }
  return undefined;
}

/** The edit that a diagnosis blames, if it blames one. */
export function chiefSuspectOf({ suspects: [chief] }: PastDiagnosis): Suspect | undefined {
  return chief?.role === 'CAUSE' ? chief : undefined;
}

export function diagnosed(history: History, story: Story): Incident {
  const { outages, origins, blows } = story;
  const failures: Failure[] = [
    ...outages.toSorted((a, b) => b.seconds - a.seconds),
    ...origins
      .filter((each) => each.subject.kind !== 'Node' && !isPrecondition(each))
      .map(({ subject, sinceMs, resolvedAtMs }) => ({ subject, fromMs: sinceMs, toMs: resolvedAtMs })),
  ];
  const diagnoses = [...groupBy(failures, ({ subject }) => keyOf(subject)).values()]
    .slice(0, MOST_DIAGNOSED)
    .flatMap(([longest]) => diagnosisDuring(history, longest) ?? []);
  // An eviction explains itself. The diagnosis adds to it only where an edit kept the pods from coming back.
  return { ...story, diagnoses: blows.length > 0 ? diagnoses.filter(chiefSuspectOf) : diagnoses };
}
