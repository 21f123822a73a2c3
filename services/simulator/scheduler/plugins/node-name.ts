import { type Filter, type Plugin, type Rejection, unresolvable } from '../plugin.js';

const OTHER_NODE: Rejection = unresolvable('NodeName', "node(s) didn't match the requested node name");

/**
 * A pod created with `spec.nodeName` runs there or nowhere.
 * Upstream: pkg/scheduler/framework/plugins/nodename.
 */
export const nodeName: Plugin = {
  name: OTHER_NODE.plugin,
  filter({ pod, snapshot }): Filter | undefined {
    if (pod.nodeName === undefined) return undefined;
    const wanted = snapshot.indexOf(pod.nodeName);
    return (node) => (node === wanted ? undefined : OTHER_NODE);
  },
};
