import type { Decision } from '../simulator/index.js';

export interface Steered {
  readonly decision: Decision;
  /** Node indexes. */
  readonly cordons: readonly number[];
}

const MOST_TIES_BROKEN = 3;
const MOST_ROUNDS = 6;

/** The nodes that score at least as high as the best acceptable one. Undefined when too many lie ahead of it. */
function rivalsOf(
  { feasible, totals }: Decision,
  isAcceptable: (node: number) => boolean,
  most: number,
): number[] | undefined {
  const ranked = Array.from(feasible, (node, at) => ({ node, total: totals[at] ?? 0 })).sort(
    (a, b) => b.total - a.total,
  );
  const target = ranked.slice(0, most + 1).find(({ node }) => isAcceptable(node));
  if (!target) return undefined;
  const rivals = ranked.filter((each) => each.total >= target.total && each !== target).map(({ node }) => node);
  const unwanted = rivals.filter((node) => !isAcceptable(node));
  // Where cordons are needed anyway, a few more make the outcome certain.
  return rivals.length - unwanted.length <= MOST_TIES_BROKEN && rivals.length <= most ? rivals : unwanted;
}

/**
 * Finds cordons under which every node that the scheduler might pick is acceptable. Scores are relative to the nodes
 * that remain, so each set of cordons is tried on the scheduler again.
 */
export function steer(
  start: Steered,
  predict: (cordons: readonly number[]) => Decision,
  isAcceptable: (node: number) => boolean,
  mostCordons: number,
): Steered | undefined {
  let { decision, cordons } = start;
  for (let round = 0; round < MOST_ROUNDS && decision.best.length > 0; round++) {
    if (decision.best.every(isAcceptable)) return { decision, cordons };
    const room = mostCordons - cordons.length;
    const rivals = room > 0 ? rivalsOf(decision, isAcceptable, room) : undefined;
    // A rival that is cordoned already shows that the pod tolerates cordons.
    const isCordoned = (node: number): boolean =>
      cordons.includes(node) || !!decision.attempt.snapshot.nodes[node]?.cordoned;
    if (!rivals || rivals.length > room || rivals.some(isCordoned)) return undefined;
    cordons = [...cordons, ...rivals].sort((a, b) => a - b);
    decision = predict(cordons);
  }
  return undefined;
}
