import { MAX_SCORE, type Plugin, type Scorer } from '../plugin.js';
import { isScored } from './node-resources-fit.js';

function standardDeviation(shares: Float64Array, count: number): number {
  if (count === 2) return Math.abs(((shares[0] as number) - (shares[1] as number)) / 2);
  if (count < 2) return 0;
  const counted = shares.subarray(0, count);
  const mean = counted.reduce((sum, share) => sum + share) / count;
  return Math.sqrt(counted.reduce((sum, share) => sum + (share - mean) * (share - mean), 0) / count);
}

/**
 * Prefers the node whose cpu and memory would be equally full.
 * Upstream: pkg/scheduler/framework/plugins/noderesources/balanced_allocation.go.
 */
export const balancedAllocation: Plugin = {
  name: 'NodeResourcesBalancedAllocation',
  scorer({ pod, snapshot, profile }): Scorer | undefined {
    const { requests } = pod.spec;
    if (!profile.balancedResources.some((name) => requests[name])) return undefined;
    const columns = profile.balancedResources
      .filter((name) => isScored(name, requests))
      .map((name) => {
        const { allocatable, requested } = snapshot.resource(name);
        return { allocatable, requested, amount: requests[name] ?? 0 };
      });
    const shares = new Float64Array(columns.length);
    const scoreOf = (node: number): number => {
      let count = 0;
      for (let each = 0; each < columns.length; each++) {
        const { allocatable, requested, amount } = columns[each] as (typeof columns)[number];
        if (allocatable[node] === 0) continue;
        const share = ((requested[node] as number) + amount) / (allocatable[node] as number);
        shares[count++] = Math.min(share, 1);
      }
      return Math.floor((1 - standardDeviation(shares, count)) * MAX_SCORE);
    };
    const key = `balance ${profile.balancedResources.map((name) => `${name}=${requests[name] ?? 0}`)}`;
    return { key, scoreOf };
  },
};
