import type { HostPort, Pod } from '../../../kube/index.js';
import { type Filter, type Plugin, preemptable, type Rejection } from '../plugin.js';

const TAKEN: Rejection = preemptable('NodePorts', "node(s) didn't have free ports for the requested pod ports");
const EVERY_ADDRESS = '0.0.0.0';

function collide(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && a.protocol === b.protocol && (a.ip === b.ip || [a.ip, b.ip].includes(EVERY_ADDRESS));
}

/**
 * A host port can be held by one pod of a node.
 * Upstream: pkg/scheduler/framework/plugins/nodeports.
 */
export const nodePorts: Plugin = {
  name: TAKEN.plugin,
  filter({ pod, snapshot }): Filter | undefined {
    const wanted = pod.spec.hostPorts;
    if (!wanted) return undefined;
    const holdsOne = ({ spec }: Pod): boolean =>
      spec.hostPorts?.some((held) => wanted.some((port) => collide(port, held))) ?? false;
    return (node, gone) =>
      snapshot.podsByNode[node]?.some((other) => holdsOne(other) && !gone.includes(other)) ? TAKEN : undefined;
  },
};
