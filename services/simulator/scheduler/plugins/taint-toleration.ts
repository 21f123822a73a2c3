import { isTolerated } from '../../../kube/index.js';
import { spellingOf, toleratedNodes } from '../node-tables.js';
import {
  type Filter,
  filterByTable,
  MAX_SCORE,
  type Plugin,
  type Rejection,
  type Scores,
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
  score({ pod, snapshot }, feasible): Scores {
    const { tolerations } = pod.spec;
    const objections = snapshot.nodeTable(
      `objections ${spellingOf(tolerations)}`,
      ({ taints }) =>
        taints.filter((taint) => taint.effect === 'PreferNoSchedule' && !isTolerated({ tolerations }, taint)).length,
    );
    const scaled = scaledToLargest(objections, feasible);
    return typeof scaled === 'number' ? MAX_SCORE - scaled : scaled.map((score) => MAX_SCORE - score);
  },
};
