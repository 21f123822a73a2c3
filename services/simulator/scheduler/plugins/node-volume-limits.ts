import { type ClusterState, groupBy, type Pod, qualifiedName } from '../../../kube/index.js';
import { mountsOf, storageClassFor } from '../../volumes.js';
import { type Filter, type Plugin, preemptable, type Rejection } from '../plugin.js';
import { serialOf } from '../serial.js';

const TOO_MANY: Rejection = preemptable('NodeVolumeLimits', 'node(s) exceed max volume count');

/** A claim has one volume, so its name stands for that even before it is bound. */
function attachmentsOf(state: ClusterState, pod: Pod): { driver?: string; key: string }[] {
  return mountsOf(state, pod).map(({ claimName, claim, volume }) => ({
    driver: volume ? volume.csiDriver : claim && storageClassFor(state, claim)?.provisioner,
    key: qualifiedName({ namespace: pod.namespace, name: claimName }),
  }));
}

/**
 * A CSI driver attaches no more volumes to a node than its CSINode allows.
 * Upstream: pkg/scheduler/framework/plugins/nodevolumelimits.
 */
export const nodeVolumeLimits: Plugin = {
  name: TOO_MANY.plugin,
  filter({ pod, snapshot }): Filter | undefined {
    const { state, claimCounts, podsByNode } = snapshot;
    if (!pod.spec.claimNames || state.list('CSINode').length === 0) return undefined;
    const tests = [...groupBy(attachmentsOf(state, pod), ({ driver }) => driver)].map(([driver, wanted]) => {
      const limits = snapshot.nodeTable(`attach limit ${driver} ${serialOf(state.list('CSINode'))}`, ({ name }) => {
        const drivers = state.get('CSINode', undefined, name)?.drivers;
        return drivers?.find((each) => each.name === driver)?.volumeLimit ?? Number.POSITIVE_INFINITY;
      });
      return (node: number, gone: readonly Pod[]): boolean => {
        const limit = limits[node] as number;
        if ((claimCounts[node] as number) + wanted.length <= limit) return true;
        const staying = podsByNode[node]?.filter((other) => !gone.includes(other)) ?? [];
        const attached = staying
          .flatMap((other) => attachmentsOf(state, other))
          .filter((each) => each.driver === driver);
        const keys = new Set(attached.map(({ key }) => key));
        const added = wanted.filter(({ key }) => !keys.has(key)).length;
        return added === 0 || keys.size + added <= limit;
      };
    });
    return (node, gone) => (tests.every((fits) => fits(node, gone)) ? undefined : TOO_MANY);
  },
};
