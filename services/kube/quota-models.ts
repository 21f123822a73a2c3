import { type Fields, fieldsOf, itemsOf, type Manifest, textOf, textsOf, unlessEmpty } from './manifest.js';
import { parseMillis, type ResourceList, resourceListOf } from './quantity.js';
import { type Metadata, modelWith, type Position, type Recorded } from './recorded.js';
import type { Selector } from './selector.js';

export interface Quota extends Recorded<'ResourceQuota'>, Metadata {
  /** By the quota's own names, such as `requests.cpu`. Every amount of cpu is in millicores. */
  readonly hard: ResourceList;
  /** What the quota controller last wrote. */
  readonly used: ResourceList;
  /** `scopes` and `scopeSelector` together, each with the scope's name as its key. */
  readonly scopes?: Selector;
}

export function quotaOf(manifest: Manifest, position: Position): Quota {
  const spec = fieldsOf(manifest.spec);
  const status = fieldsOf(manifest.status);
  const selected = itemsOf(fieldsOf(spec.scopeSelector).matchExpressions).map(({ scopeName, operator, values }) => ({
    key: textOf(scopeName) ?? '',
    operator: textOf(operator) ?? 'Exists',
    values: textsOf(values),
  }));
  return modelWith('ResourceQuota', manifest, position, {
    hard: resourceListOf(spec.hard ?? status.hard),
    used: resourceListOf(status.used),
    scopes: unlessEmpty([...textsOf(spec.scopes).map((key) => ({ key, operator: 'Exists', values: [] })), ...selected]),
  });
}

export interface Limit {
  /** Container, Pod or PersistentVolumeClaim. */
  readonly type: string;
  readonly min: ResourceList;
  readonly max: ResourceList;
  readonly defaultLimits: ResourceList;
  readonly defaultRequests: ResourceList;
  /** Of limit to request. */
  readonly maxRatios: Readonly<Record<string, number>>;
}

export interface LimitRange extends Recorded<'LimitRange'>, Metadata {
  readonly limits: readonly Limit[];
}

/** Upstream: `SetDefaults_LimitRangeItem`, pkg/apis/core/v1/defaults.go. */
function limitOf(item: Fields): Limit {
  const [min, max] = [resourceListOf(item.min), resourceListOf(item.max)];
  const hasDefaults = item.type === 'Container';
  const defaultLimits = hasDefaults ? { ...max, ...resourceListOf(item.default) } : {};
  const ratios = Object.entries(fieldsOf(item.maxLimitRequestRatio));
  return {
    type: textOf(item.type) ?? '',
    min,
    max,
    defaultLimits,
    defaultRequests: hasDefaults ? { ...min, ...defaultLimits, ...resourceListOf(item.defaultRequest) } : {},
    maxRatios: Object.fromEntries(ratios.map(([name, ratio]) => [name, (parseMillis(ratio) ?? 0) / 1000])),
  };
}

export function limitRangeOf(manifest: Manifest, position: Position): LimitRange {
  return modelWith('LimitRange', manifest, position, { limits: itemsOf(fieldsOf(manifest.spec).limits).map(limitOf) });
}
