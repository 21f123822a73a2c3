// Upstream: plugin/pkg/admission/limitranger/admission.go.
import {
  type Claim,
  effectiveRequests,
  type Limit,
  type LimitRange,
  type PodSpec,
  type ResourceList,
} from '../../kube/index.js';
import { effectiveLimits, formatAmount } from './amounts.js';

interface Amounts {
  readonly requests: ResourceList;
  readonly limits: ResourceList;
}

/** The same object when nothing was left out, since replicas are told by the spec that they share. */
export function withDefaults(spec: PodSpec, ranges: readonly LimitRange[]): PodSpec {
  let { containers } = spec;
  for (const { defaultRequests, defaultLimits } of ranges.flatMap(({ limits }) => limits)) {
    const isComplete = ({ requests, limits }: Amounts): boolean =>
      Object.keys(defaultRequests).every((name) => name in requests) &&
      Object.keys(defaultLimits).every((name) => name in limits);
    if (containers.every(isComplete)) continue;
    containers = containers.map((container) => ({
      ...container,
      requests: { ...defaultRequests, ...container.requests },
      limits: { ...defaultLimits, ...container.limits },
    }));
  }
  if (containers === spec.containers) return spec;
  return { ...spec, containers, requests: effectiveRequests({ ...spec, containers }) };
}

function breachesOf({ type, min, max, maxRatios }: Limit, { requests, limits }: Amounts): string[] {
  const breaches: string[] = [];
  const note = (word: string, name: string, bound: number, part: string, amount: number | undefined): void => {
    const found = amount === undefined ? `no ${part} is specified` : `${part} is ${formatAmount(name, amount)}`;
    breaches.push(`${word} ${name} usage per ${type} is ${formatAmount(name, bound)}, but ${found}`);
  };
  for (const [name, least] of Object.entries(min)) {
    if ((requests[name] ?? -1) < least) note('minimum', name, least, 'request', requests[name]);
    else if ((limits[name] ?? least) < least) note('minimum', name, least, 'limit', limits[name]);
  }
  for (const [name, most] of Object.entries(max)) {
    if ((requests[name] ?? most) > most) note('maximum', name, most, 'request', requests[name]);
    else if ((limits[name] ?? Infinity) > most) note('maximum', name, most, 'limit', limits[name]);
  }
  for (const [name, most] of Object.entries(maxRatios)) {
    const [request, limit] = [requests[name], limits[name]];
    if (request && limit && limit / request <= most) continue;
    const found = request && limit ? `the ratio is ${Number((limit / request).toFixed(2))}` : 'one of them is not set';
    breaches.push(`${name} max limit to request ratio per ${type} is ${most}, but ${found}`);
  }
  return breaches;
}

function refusalBy(ranges: readonly LimitRange[], byType: ReadonlyMap<string, readonly Amounts[]>): string | undefined {
  for (const { name, limits } of ranges) {
    const breaches = limits.flatMap(
      (limit) => byType.get(limit.type)?.flatMap((each) => breachesOf(limit, each)) ?? [],
    );
    if (breaches.length > 0) return `LimitRange ${name}: ${[...new Set(breaches)].join('; ')}`;
  }
  return undefined;
}

/** For a spec that has its defaults. */
export function podOutOfRange(spec: PodSpec, ranges: readonly LimitRange[]): string | undefined {
  if (ranges.length === 0) return undefined;
  for (const { name, requests, limits } of spec.containers) {
    const resource = Object.keys(limits).find((each) => (requests[each] ?? 0) > (limits[each] ?? 0));
    if (!resource) continue;
    const [request, limit] = [requests, limits].map((amounts) => formatAmount(resource, amounts[resource] ?? 0));
    return `container ${name} requests ${request} of ${resource}, above the limit of ${limit} that a LimitRange gives it`;
  }
  const whole = { requests: spec.requests, limits: effectiveLimits(spec) };
  return refusalBy(ranges, new Map<string, readonly Amounts[]>().set('Container', spec.containers).set('Pod', [whole]));
}

export function claimOutOfRange({ requestedBytes = 0 }: Claim, ranges: readonly LimitRange[]): string | undefined {
  const requests = { storage: requestedBytes };
  return refusalBy(ranges, new Map([['PersistentVolumeClaim', [{ requests, limits: requests }]]]));
}
