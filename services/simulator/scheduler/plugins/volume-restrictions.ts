import { mountsOf } from '../../volumes.js';
import { type Filter, type Plugin, preemptable, type Rejection } from '../plugin.js';

const IN_USE: Rejection = preemptable(
  'VolumeRestrictions',
  'node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod',
);

/**
 * A ReadWriteOncePod claim serves one pod in the whole cluster.
 * Upstream: pkg/scheduler/framework/plugins/volumerestrictions.
 */
export const volumeRestrictions: Plugin = {
  name: IN_USE.plugin,
  filter({ pod, snapshot }): Filter | undefined {
    const exclusive = mountsOf(snapshot.state, pod)
      .filter(({ claim }) => claim?.accessModes.includes('ReadWriteOncePod'))
      .map(({ claimName }) => claimName);
    if (exclusive.length === 0) return undefined;
    const users = exclusive.flatMap((name) => [...snapshot.pods.usersOf(pod.namespace, name)]);
    return (_, gone) => (users.every((user) => gone.includes(user)) ? undefined : IN_USE);
  },
};
