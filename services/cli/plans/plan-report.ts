import { countOf, formatPercent, qualifiedName, type Ref } from '../../kube/index.js';
import type { Balance, Plan } from '../../planner/index.js';
import type { Obstacle } from '../../simulator/index.js';
import { oneLine, table } from '../terminal.js';

export interface RefReport {
  readonly kind: string;
  readonly namespace: string | null;
  readonly name: string;
}

export interface MoveReport {
  readonly pod: { readonly namespace: string; readonly name: string };
  readonly from: string | null;
  readonly to: string | null;
  readonly alternatives: readonly string[];
  readonly certain: boolean;
  readonly reason: string;
}

export interface ObstacleReport {
  readonly subject: RefReport;
  readonly reason: string;
}

/** A plan as the commands print it, whether a twin made it or this process did. */
export interface PlanReport {
  readonly downtime: readonly ObstacleReport[];
  readonly lostWork: readonly ObstacleReport[];
  readonly emptied: readonly string[];
  readonly actions: readonly {
    readonly wave: number;
    readonly kind: string;
    readonly subject: RefReport;
    readonly summary: string;
  }[];
  readonly moves: readonly MoveReport[];
  readonly unresolved: readonly ObstacleReport[];
  readonly caveats: readonly string[];
  readonly balance?: { readonly before: Balance; readonly after: Balance };
}

function refReportOf({ kind, namespace, name }: Ref): RefReport {
  return { kind, namespace: namespace ?? null, name };
}

function obstacleReportOf({ subject, reason }: Obstacle): ObstacleReport {
  return { subject: refReportOf(subject), reason };
}

export function reportOf({ downtime, lostWork, emptied, actions, moves, unresolved, caveats }: Plan): PlanReport {
  return {
    downtime: downtime.map(obstacleReportOf),
    lostWork: lostWork.map(obstacleReportOf),
    emptied,
    actions: actions.map(({ wave, kind, subject, summary }) => ({
      wave,
      kind,
      subject: refReportOf(subject),
      summary,
    })),
    moves: moves.map(({ pod: { namespace, name }, from, to, alternatives, certain, reason }) => ({
      pod: { namespace, name },
      from: from ?? null,
      to: to ?? null,
      alternatives,
      certain,
      reason,
    })),
    unresolved: unresolved.map(obstacleReportOf),
    caveats,
  };
}

export function nameOf({ namespace, name }: Omit<RefReport, 'kind'>): string {
  return qualifiedName({ namespace: namespace ?? undefined, name });
}

/** Nothing for an empty list. */
export function bulleted(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [[heading, ...lines.map((line) => `  - ${oneLine(line)}`)].join('\n')] : [];
}

export function describeObstacle({ subject, reason }: ObstacleReport): string {
  return reason.startsWith(subject.name) || reason.includes(nameOf(subject)) ? reason : `${nameOf(subject)}: ${reason}`;
}

function describeOutcome({ moves, emptied, balance }: PlanReport): string {
  const uncertain = moves.filter(({ certain }) => !certain).length;
  const range = ({ minLoad, maxLoad }: Balance): string => `${formatPercent(minLoad)}-${formatPercent(maxLoad)}`;
  return [
    `${countOf(moves.length, 'move')}${uncertain > 0 ? `, ${uncertain} of them to a node that is likely but not certain` : ''}.`,
    ...(emptied.length > 0
      ? [`${countOf(emptied.length, 'node')} left empty and cordoned: ${emptied.join(', ')}.`]
      : []),
    ...(balance ? [`Node loads go from ${range(balance.before)} to ${range(balance.after)}.`] : []),
  ].join(' ');
}

export function describePlan(plan: PlanReport): string {
  const steps = table(plan.actions, { WAVE: ({ wave }) => wave, ACTION: ({ summary }) => summary });
  const idle = plan.unresolved.length > 0 ? 'No move would help.' : 'Nothing to do.';
  return [
    ...bulleted(
      'DOWNTIME:',
      plan.downtime.map(({ subject, reason }) => `${subject.kind} ${nameOf(subject)}: ${reason}`),
    ),
    ...bulleted('LOST WORK:', plan.lostWork.map(describeObstacle)),
    ...(plan.actions.length > 0 ? [steps, describeOutcome(plan)] : [idle]),
    ...bulleted('Unresolved:', plan.unresolved.map(describeObstacle)),
    ...bulleted('Caveats:', plan.caveats),
  ].join('\n\n');
}
