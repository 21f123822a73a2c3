import { groupBy } from '../../kube/index.js';
import { type Finding, type FindingKind, traitsOf } from '../findings/index.js';
import type { FactorFinder } from './factor.js';
import { namesOf } from './labels.js';
import { isBeside } from './stories.js';

/** Cascades and outages say all that these would. */
const RESTATED: readonly FindingKind[] = ['OUTAGE', 'EVICTION_CASCADE', 'NODE_LOST', 'STALE_RUNNING', 'CONCENTRATED'];
const MOST_CONSEQUENCES = 6;

export const findingFactors: FactorFinder = (_, story) => {
  const { findings, origins, cascades, outages } = story;
  const isRestated = ({ kind, causedBy }: Finding): boolean =>
    (RESTATED.includes(kind) && cascades.length + outages.length > 0) ||
    (kind === 'OOM_KILLED' && causedBy?.kind === kind);
  const telling = findings.filter((each) => !isBeside(story, each));
  const consequences = telling.filter(
    (each) => !origins.includes(each) && !isRestated(each) && each.kind !== 'NODE_OVERLOADED',
  );
  // A cascade's own factors say more exactly what filled the node.
  const teaching = telling.filter(({ kind }) => kind !== 'NODE_OVERLOADED' || cascades.length === 0);
  const alike = groupBy(teaching, ({ kind, cause, subject }) => `${kind} ${cause} ${subject.kind}`);
  const full = findings.filter((each) => each.kind === 'NODE_OVERLOADED' && isBeside(story, each));
  return [
    {
      cause:
        full.length > 1
          ? `${namesOf(full.map(({ subject }) => subject))} were all nearly full by requests.`
          : undefined,
    },
    ...consequences.slice(0, MOST_CONSEQUENCES).map(({ summary }) => ({ worse: summary })),
    ...[...alike.values()].map((same) => ({
      prevention: traitsOf(same[0]).lesson?.(same[0], namesOf(same.map(({ subject }) => subject))),
    })),
  ];
};
