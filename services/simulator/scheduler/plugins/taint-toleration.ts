import { isTolerated } from '../../../kube/index.js';
import { tagOf, toleratedNodes } from '../node-tables.js';
import {
  type Filter,
  filterByTable,
  type Plugin,
  type Rejection,
  type Scorer,
  scaledToLargest,
  unresolvable,
} from '../plugin.js';

const UNTOLERATED: Rejection = unresolvable('TaintToleration', 'node(s) had untolerated taint(s)');

/**
 * NoSchedule and NoExecute taints rule a node out; each PreferNoSchedule taint counts against it.
 * Upstream: pkg/scheduler/framework/plugins/tainttoleration.
 */
export const taintToleration: Plugin = {
  name: UNTOLERATED.plugin,
  filter({ pod, snapshot }): Filter {
    return filterByTable(toleratedNodes(snapshot, pod.spec), UNTOLERATED);
  },
  scorer({ pod, snapshot }): Scorer {
    const { tolerations } = pod.spec;
    const objections = snapshot.nodeTable(
      `objections ${tagOf(tolerations)}`,
      ({ taints }) =>
        taints.filter((taint) => taint.effect === 'PreferNoSchedule' && !isTolerated({ tolerations }, taint)).length,
    );
    return scaledToLargest(objections, true);
  },
};
