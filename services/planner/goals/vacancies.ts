import { formatPercent, isEligible, type Node, type Pod } from '../../kube/index.js';
import { type Loads, NOTHING } from '../loads.js';

/** The nodes below the load limit. They rule out most hopeless moves without asking the scheduler. */
export class Vacancies {
  private readonly indexes: number[];
  /** Moves only fill these nodes, so a refusal stands until another joins them. */
  private readonly refusals = new Map<string, string>();

  constructor(
    private readonly loads: Loads,
    private readonly nodes: readonly Node[],
    among: readonly number[],
  ) {
    this.indexes = among.filter((index) => loads.hasRoomFor(index, NOTHING));
  }

  get isEmpty(): boolean {
    return this.indexes.length === 0;
  }

  add(index: number): void {
    this.indexes.push(index);
    this.refusals.clear();
  }

  /** Why none of them can take the pod, if that is plain. */
  refusalOf(pod: Pod): string | undefined {
    const { loads, nodes, indexes, refusals } = this;
    const weight = loads.weightOf(pod) ?? NOTHING;
    const { nodeSelector, requiredNodeTerms, tolerations } = pod.spec;
    const needs = JSON.stringify([weight.cpuMillis, weight.memoryBytes, nodeSelector, requiredNodeTerms, tolerations]);
    if (refusals.has(needs)) return refusals.get(needs);
    const hasRoom = (index: number): boolean => loads.hasRoomFor(index, weight);
    if (indexes.some((index) => isEligible(pod.spec, nodes[index] as Node) && hasRoom(index))) return undefined;
    const limit = formatPercent(loads.limit);
    const refusal = indexes.some(hasRoom)
      ? `is kept by taints or selectors from every node that would stay below ${limit}`
      : `would take any other node above ${limit}`;
    refusals.set(needs, refusal);
    return refusal;
  }
}
