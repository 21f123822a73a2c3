import type { Pod, ResourceList } from '../../../kube/index.js';
import { type Attempt, type Filter, MAX_SCORE, type Plugin, type Rejection, type Scorer } from '../plugin.js';
import type { ScoringStrategy } from '../profile.js';
import { scoredRequestsWhenPending } from '../scored-requests.js';
import { serialOf } from '../serial.js';
import type { ResourceColumn } from '../snapshot.js';

const NAME = 'NodeResourcesFit';
const BASIC_RESOURCES: readonly string[] = ['cpu', 'memory', 'ephemeral-storage'];

interface Demand extends Pick<ResourceColumn, 'allocatable' | 'requested'> {
  readonly name: string;
  readonly amount: number;
}

/** An extended resource counts towards a score only for a pod that asks for it. */
export function isScored(name: string, requests: ResourceList): boolean {
  return BASIC_RESOURCES.includes(name) || Boolean(requests[name]);
}

function amountIn(pods: readonly Pod[], name: string): number {
  return name === 'pods' ? pods.length : pods.reduce((sum, { spec }) => sum + (spec.requests[name] ?? 0), 0);
}

function demandsOf({ pod, snapshot, profile }: Attempt): Demand[] {
  const isIgnored = (name: string): boolean =>
    name.includes('/') && profile.ignoredResources.some((each) => name === each || name.startsWith(`${each}/`));
  const nominees = [...snapshot.nominees].filter(
    ({ uid, spec }) => uid !== pod.uid && spec.priority >= pod.spec.priority,
  );
  const demands: Demand[] = [];
  for (const [name, amount] of [['pods', 1] as const, ...Object.entries(pod.spec.requests)]) {
    if (amount === 0 || isIgnored(name)) continue;
    const column = snapshot.resource(name);
    // Room that preemption made for a pod at least as important is kept for it.
    const requested = nominees.length > 0 ? column.requested.slice() : column.requested;
    for (const nominee of nominees) {
      const node = snapshot.indexOf(nominee.nominatedNodeName);
      requested[node] = (requested[node] ?? 0) + amountIn([nominee], name);
    }
    demands.push({ name, amount, allocatable: column.allocatable, requested });
  }
  return demands;
}

/** `lacking` has one bit for each demand. */
function rejectionFor(demands: readonly Demand[], lacking: number, preemptable: boolean): Rejection {
  const reasons = demands
    .filter((_, at) => lacking & (1 << at))
    .map(({ name }) => (name === 'pods' ? 'Too many pods' : `Insufficient ${name}`));
  return { plugin: NAME, reasons, preemptable };
}

function filter(attempt: Attempt): Filter {
  const demands = demandsOf(attempt);
  const rejections: Rejection[] = [];
  const judge = (node: number, gone: readonly Pod[]): Rejection | undefined => {
    let lacking = 0;
    let couldEverFit = 1;
    for (let at = 0; at < demands.length; at++) {
      const demand = demands[at] as Demand;
      const capacity = demand.allocatable[node] as number;
      const freed = gone.length > 0 ? amountIn(gone, demand.name) : 0;
      if (demand.amount <= capacity - (demand.requested[node] as number) + freed) continue;
      lacking |= 1 << at;
      if (demand.amount > capacity && demand.name !== 'pods') couldEverFit = 0;
    }
    if (lacking === 0) return undefined;
    rejections[2 * lacking + couldEverFit] ??= rejectionFor(demands, lacking, couldEverFit === 1);
    return rejections[2 * lacking + couldEverFit];
  };
  const key =
    attempt.snapshot.nominees.size > 0 ? undefined : demands.map(({ name, amount }) => `${name}=${amount}`).join();
  return Object.assign(judge, { key });
}

function alongShape(shape: ScoringStrategy['shape'], utilization: number): number {
  const next = shape.findIndex((point) => utilization <= point.utilization);
  const to = shape.at(next);
  const from = shape[next - 1];
  if (!from || !to) return to?.score ?? 0;
  const rise = (to.score - from.score) * (utilization - from.utilization);
  return from.score + Math.trunc(rise / (to.utilization - from.utilization));
}

function scorer({ pod, snapshot, profile: { strategy } }: Attempt): Scorer {
  const requests = scoredRequestsWhenPending(pod.spec);
  const columns = strategy.resources
    .filter(({ name }) => isScored(name, requests))
    .map(({ name, weight }) => {
      const { allocatable, scored } = snapshot.resource(name);
      return { allocatable, scored, weight, amount: requests[name] ?? 0 };
    });
  const prefersEmpty = strategy.type === 'LeastAllocated';
  const followsShape = strategy.type === 'RequestedToCapacityRatio';
  const scoreOf = (node: number): number => {
    let sum = 0;
    let weights = 0;
    for (let each = 0; each < columns.length; each++) {
      const { allocatable, scored, weight, amount } = columns[each] as (typeof columns)[number];
      const capacity = allocatable[node] as number;
      if (capacity === 0) continue;
      const used = Math.min((scored[node] as number) + amount, capacity);
      const percent = Math.floor(((prefersEmpty ? capacity - used : used) * MAX_SCORE) / capacity);
      const points = followsShape ? alongShape(strategy.shape, percent) : percent;
      if (followsShape && points === 0) continue;
      sum += points * weight;
      weights += weight;
    }
    return weights > 0 ? Math.floor(sum / weights + (followsShape ? 0.5 : 0)) : 0;
  };
  const key = `fit ${serialOf(strategy)} ${strategy.resources.map(({ name }) => requests[name] ?? 0)}`;
  return { key, scoreOf };
}

/**
 * Requests must fit into what the node has left. By default the emptier node scores higher.
 * Upstream: pkg/scheduler/framework/plugins/noderesources/fit.go.
 */
export const nodeResourcesFit: Plugin = { name: NAME, filter, scorer };
