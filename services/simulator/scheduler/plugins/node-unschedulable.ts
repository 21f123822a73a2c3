import { CORDON_TAINT, isTolerated } from '../../../kube/index.js';
import { type Filter, filterByTable, type Plugin, type Rejection, unresolvable } from '../plugin.js';

const CORDONED: Rejection = unresolvable('NodeUnschedulable', 'node(s) were unschedulable');

/**
 * A cordoned node takes only pods that tolerate the cordon's taint.
 * Upstream: pkg/scheduler/framework/plugins/nodeunschedulable.
 */
export const nodeUnschedulable: Plugin = {
  name: CORDONED.plugin,
  filter({ pod, snapshot }): Filter | undefined {
    if (isTolerated(pod.spec, CORDON_TAINT)) return undefined;
    return filterByTable(
      snapshot.nodeTable('uncordoned', (node) => Number(!node.cordoned)),
      CORDONED,
    );
  },
};
