import { countOf, listOf } from '../../kube/index.js';
import { MAX_AGE } from '../fail-on.js';
import { option } from '../option.js';
import { choice, commaSeparated } from '../parsers.js';
import { nameOf, type ObstacleReport, type PlanReport } from './plan-report.js';

/** `outage` and `blocked` are what-if's words for the first two. */
const FAILURES = ['downtime', 'unresolved', 'lost-work', 'moves', 'outage', 'blocked'] as const;
type Failure = (typeof FAILURES)[number];

export const GATE_OPTIONS = {
  failOn: option(
    '--fail-on <list>',
    'end with status 3, and apply nothing, if the plan has any of downtime (or outage), unresolved (or blocked), lost-work, moves',
    commaSeparated(choice(FAILURES)),
  ),
  maxAge: MAX_AGE,
} as const;

/** What the plan has of the things that `--fail-on` names. */
export function failuresIn(plan: PlanReport, failures: readonly Failure[] = []): string | undefined {
  const about = (what: string, obstacles: readonly ObstacleReport[]): string | false =>
    obstacles.length > 0 && `${what} ${listOf([...new Set(obstacles.map(({ subject }) => nameOf(subject)))])}`;
  const downtime = about('downtime for', plan.downtime);
  const unresolved = about('unresolved:', plan.unresolved);
  const found: Record<Failure, string | false> = {
    downtime,
    outage: downtime,
    unresolved,
    blocked: unresolved,
    'lost-work': about('lost work of', plan.lostWork),
    moves: plan.moves.length > 0 && countOf(plan.moves.length, 'move'),
  };
  return [...new Set(failures.flatMap((failure) => found[failure] || []))].join('; ') || undefined;
}
