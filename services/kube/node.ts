import {
  type Fields,
  fieldsOf,
  itemsOf,
  type Manifest,
  numberOf,
  textOf,
  textsOf,
  timeMsOf,
  unlessEmpty,
} from './manifest.js';
import { type ResourceList, resourceListOf } from './quantity.js';
import { type Metadata, modelWith, type Position, type Recorded } from './recorded.js';
import { labelValue } from './selector.js';

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';
export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const REGION_LABEL = 'topology.kubernetes.io/region';

const LEGACY_LABELS: Readonly<Record<string, string>> = {
  [ZONE_LABEL]: 'failure-domain.beta.kubernetes.io/zone',
  [REGION_LABEL]: 'failure-domain.beta.kubernetes.io/region',
};
const PRESSURES: readonly string[] = ['MemoryPressure', 'DiskPressure', 'PIDPressure'];

export interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
  readonly addedAtMs?: number;
}

export interface NodeCondition {
  readonly type: string;
  /** True, False or Unknown. */
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly sinceMs?: number;
}

export interface NodeImage {
  readonly names: readonly string[];
  readonly sizeBytes: number;
}

export interface Node extends Recorded<'Node'>, Metadata {
  readonly ready: boolean;
  readonly cordoned: boolean;
  readonly taints: readonly Taint[];
  readonly conditions: readonly NodeCondition[];
  readonly capacity: ResourceList;
  readonly allocatable: ResourceList;
  readonly images?: readonly NodeImage[];
  readonly kubeletVersion?: string;
  /** Changes when the machine reboots. */
  readonly bootId?: string;
}

function taintOf({ key, value, effect, timeAdded }: Fields): Taint {
  return { key: textOf(key) ?? '', value: textOf(value), effect: textOf(effect) ?? '', addedAtMs: timeMsOf(timeAdded) };
}

export function nodeConditionOf({ type, status, reason, message, lastTransitionTime }: Fields): NodeCondition {
  return {
    type: textOf(type) ?? '',
    status: textOf(status) ?? 'Unknown',
    reason: textOf(reason),
    message: textOf(message),
    sinceMs: timeMsOf(lastTransitionTime),
  };
}

export function nodeOf(manifest: Manifest, position: Position): Node {
  const spec = fieldsOf(manifest.spec);
  const status = fieldsOf(manifest.status);
  const conditions = itemsOf(status.conditions).map(nodeConditionOf);
  const images = itemsOf(status.images).map(({ names, sizeBytes }) => ({
    names: textsOf(names),
    sizeBytes: numberOf(sizeBytes) ?? 0,
  }));
  return modelWith('Node', manifest, position, {
    ready: conditions.some((condition) => condition.type === 'Ready' && condition.status === 'True'),
    cordoned: spec.unschedulable === true,
    taints: itemsOf(spec.taints).map(taintOf),
    conditions,
    capacity: resourceListOf(status.capacity),
    allocatable: resourceListOf(status.allocatable ?? status.capacity),
    images: unlessEmpty(images),
    kubeletVersion: textOf(fieldsOf(status.nodeInfo).kubeletVersion),
    bootId: textOf(fieldsOf(status.nodeInfo).bootID),
  });
}

export function nodeCondition(node: Node, type: string): NodeCondition | undefined {
  return node.conditions.find((condition) => condition.type === type);
}

export function pressuresOf(node: Node): string[] {
  return PRESSURES.filter((type) => nodeCondition(node, type)?.status === 'True');
}

/**
 * The failure domain of a node as an operator means it: an old cluster's zone label counts, and a host is its node.
 * The scheduler's own rules read the literal label instead.
 */
export function domainOf(node: Node, topologyKey: string): string | undefined {
  if (topologyKey === HOSTNAME_LABEL) return node.name;
  return (
    labelValue(node.labels, topologyKey) ??
    labelValue(node.labels, labelValue(LEGACY_LABELS, topologyKey) ?? topologyKey)
  );
}
