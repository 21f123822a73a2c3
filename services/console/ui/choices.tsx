import type { VNode } from 'preact';
import type { Basis } from '../api/generated/operations.js';
import type { Place } from '../place.js';
import { useSession } from '../timeline/session.js';
import { Choice } from './controls.js';

export const TOPOLOGY_KEYS = { node: 'kubernetes.io/hostname', zone: 'topology.kubernetes.io/zone' } as const;
export type Topology = keyof typeof TOPOLOGY_KEYS;

export function basisOf(place: Place): Basis {
  return place.basis === 'usage' ? 'USAGE' : 'REQUESTS';
}

export function topologyOf({ by }: Place, otherwise: Topology): Topology {
  return by === 'node' || by === 'zone' ? by : otherwise;
}

/** Absent where nothing is measured. */
export function BasisChoice(): VNode | null {
  const { place, head } = useSession();
  if (!head.coverage.kinds.includes('NodeMetrics') && !place.basis) return null;
  return (
    <Choice
      label="Load"
      name="basis"
      value={basisOf(place).toLowerCase()}
      options={{ requests: 'Requests', usage: 'Usage' }}
    />
  );
}

export function TopologyChoice({ value }: { value: Topology }): VNode {
  return <Choice label="Domain" name="by" value={value} options={{ node: 'By node', zone: 'By zone' }} />;
}
