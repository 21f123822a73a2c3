import type { SpreadViolation } from '../../analysis/index.js';
import { labelValue, type Node, type Pod } from '../../kube/index.js';
import { byEaseOfMoving } from '../balancer.js';
import type { Draft } from '../draft.js';
import type { Wish } from '../relocation.js';

/** Pods of which any one would help by moving, and where to. */
export interface Easing {
  /** The most suitable first. */
  readonly pods: readonly Pod[];
  readonly wishFor: (pod: Pod) => Wish;
  readonly reason: string;
}

/** From the fullest domain of a spread constraint to the emptiest. */
export function easingOf(draft: Draft, { constraint, counts, fewest, crowded, skew }: SpreadViolation): Easing {
  const { topologyKey, maxSkew, required } = constraint;
  const countAt = (node: Node | undefined): number =>
    counts.get(labelValue(node?.labels, topologyKey) ?? '') ?? Number.POSITIVE_INFINITY;
  const countBeside = (pod: Pod): number => countAt(draft.state.node(pod.nodeName));
  return {
    pods: byEaseOfMoving(draft, crowded).sort((a, b) => countBeside(b) - countBeside(a)),
    wishFor: (pod): Wish => {
      const tooMany = Math.min(fewest + maxSkew, countBeside(pod) - 1);
      return { accepts: (node): boolean => countAt(node) < tooMany, rank: countAt };
    },
    reason: `the skew over ${topologyKey} is ${skew}, and ${maxSkew} is ${required ? 'allowed' : 'preferred'}`,
  };
}
