import { type Labels, REGION_LABEL, ZONE_LABEL } from '../../../kube/index.js';
import { mountsOf } from '../../volumes.js';
import { type Filter, filterByTable, type Plugin, type Rejection, unresolvable } from '../plugin.js';

const OTHER_ZONE: Rejection = unresolvable('VolumeZone', 'node(s) had no available volume zone');

/** Each label that can place a volume, and the one that a node may carry in its stead. */
const PLACE_LABELS: readonly (readonly [onVolume: string, successor: string])[] = [
  ['failure-domain.beta.kubernetes.io/zone', ZONE_LABEL],
  ['failure-domain.beta.kubernetes.io/region', REGION_LABEL],
  [ZONE_LABEL, ZONE_LABEL],
  [REGION_LABEL, REGION_LABEL],
];

/**
 * A volume's zone and region labels must name the node's, unless the node has no such label at all.
 * Upstream: pkg/scheduler/framework/plugins/volumezone.
 */
export const volumeZone: Plugin = {
  name: OTHER_ZONE.plugin,
  filter({ pod, snapshot }): Filter | undefined {
    const limits = mountsOf(snapshot.state, pod).flatMap(({ volume }) =>
      PLACE_LABELS.flatMap(([key, successor]) => {
        const places = volume?.labels[key]?.split('__').map((place) => place.trim());
        return places && !places.includes('') ? [{ key, successor, places }] : [];
      }),
    );
    if (limits.length === 0) return undefined;
    const isWithin = (labels: Labels): boolean =>
      PLACE_LABELS.every(([key]) => labels[key] === undefined) ||
      limits.every(({ key, successor, places }) => places.includes(labels[key] ?? labels[successor] ?? ''));
    const within = snapshot.nodeTable(`zones ${JSON.stringify(limits)}`, ({ labels }) => Number(isWithin(labels)));
    return filterByTable(within, OTHER_ZONE);
  },
};
