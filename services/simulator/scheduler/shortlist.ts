import {
  type Choice,
  decide,
  filterKeyOf,
  filtersFor,
  type Judge,
  judgesOf,
  sharedKeyOf,
  topNodes,
  totalsOf,
} from './cycle.js';
import { type Attempt, allOf, type Field, type Filter, type LoadScorer, rejectionOf } from './plugin.js';
import { recycleScratch } from './scratch.js';
import { serialOf } from './serial.js';
import type { NodeFigures } from './snapshot.js';
import { NodeClasses, Standings } from './standings.js';

function isOfLoad(judge: Judge): judge is Judge & { readonly scorer: LoadScorer } {
  return 'key' in judge.scorer;
}

/** A node's merit is the part of its total that follows from its load. It has none if a filter with a key rejects it. */
function standingsFor(
  { snapshot }: Attempt,
  filters: readonly Filter[],
  judges: readonly Judge[],
  tables: readonly NodeFigures[],
): Standings {
  const classes = snapshot.derived('classes', tables, () => new NodeClasses(snapshot.nodes.length, tables));
  const shared = filters.filter(({ key }) => key !== undefined);
  const ofLoad = judges.filter(isOfLoad);
  const meritOf = (node: number): number =>
    ofLoad.reduce((sum, { scorer, weight }) => sum + weight * scorer.scoreOf(node), 0);
  return snapshot.loads.follow(
    `standings ${serialOf(classes)} ${sharedKeyOf(filters)} ${ofLoad.map(({ scorer, weight }) => `${weight} ${scorer.key}`)}`,
    () => new Standings(classes),
    (standings, node) => standings.set(node, rejectionOf(shared, node) ? undefined : meritOf(node)),
  );
}

function winnersOf(field: Field, judges: readonly Judge[]): number[] {
  if (field.nodes.length === 0) return [];
  recycleScratch();
  const scored = judges.map(({ scorer, weight }) => ({
    weight,
    scores: 'key' in scorer ? Array.from(field.nodes).map(scorer.scoreOf) : scorer.scoresOf(field),
  }));
  return topNodes(field.nodes, totalsOf(scored, field.nodes.length));
}

/**
 * The choice that `decide` makes, without a pass over the nodes. Load aside, plugins treat whole classes of nodes alike,
 * such as a zone. So only the leader of a class can win, or a node that a plugin singles out, such as a replica's host.
 */
export function choose(attempt: Attempt): Choice {
  const filters = filtersFor(attempt);
  const own = filters.filter(({ key }) => key === undefined);
  const isNominated = attempt.pod.nominatedNodeName !== undefined;
  if (isNominated || own.some(({ likeness }) => !likeness)) return decide(attempt, filters);
  const judges = judgesOf(attempt);
  const { tables, singled } = allOf([...own, ...judges.map(({ scorer }) => scorer)].map(({ likeness }) => likeness));
  const standings = standingsFor(attempt, filters, judges, tables);
  const apart = new Set(singled);
  return standings.without(apart, (withMerit) => {
    const candidates = [...standings.leaders(), ...withMerit.map((node) => ({ node, classSize: 1 }))];
    const shortlist = candidates.filter(({ node }) => !rejectionOf(own, node));
    const sizes = shortlist.map(({ classSize }) => classSize);
    const best: number[] = [];
    const winners = winnersOf({ nodes: shortlist.map(({ node }) => node), sizes }, judges);
    for (const winner of winners) {
      if (apart.has(winner)) best.push(winner);
      else standings.addTiedWith(winner, best);
    }
    if (winners.length > 1) best.sort((a, b) => a - b);
    const feasibleCount = sizes.reduce((sum, size) => sum + size, 0);
    return { attempt, filters, filterKey: filterKeyOf(filters), feasibleCount, best };
  });
}
